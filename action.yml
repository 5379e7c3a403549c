name: cargo-mutate
description: Tests the mutants of a pull request's lines, or of all code, and writes the job summary

inputs:
  args:
    description: Further flags for `cargo mutate`, quoted as for a shell
    default: ""
  since:
    description: Test the lines changed since this revision. By default, those of the pull request or merge queue, and otherwise all code.
    default: ""
  strict:
    description: Whether to fail if some changed code gets no verdict
    default: "true"
  shard:
    description: Test only slice K/N, and leave the verdict to a job with `merge`
    default: ""
  merge:
    description: Test nothing, and judge the reports of the shards, each in a folder of its own in this folder
    default: ""
  working-directory:
    description: The project's folder
    default: "."

outputs:
  report:
    description: The folder that holds report.json and report.html
    value: ${{ steps.setup.outputs.report }}

runs:
  using: composite
  steps:
    - id: setup
      shell: bash
      env:
        PROJECT: ${{ inputs.working-directory }} ${{ inputs.shard }} ${{ inputs.args }}
      run: |
        digest() { git hash-object --stdin; }
        cd "$GITHUB_ACTION_PATH"
        sources=$(find Cargo.* mutants-* runner/src runner/Cargo.toml -type f | LC_ALL=C sort | git hash-object --stdin-paths | digest)
        {
          echo "tool=cargo-mutate-$RUNNER_OS-$RUNNER_ARCH-$sources"
          echo "verdicts=cargo-mutate-verdicts-$RUNNER_OS-$GITHUB_JOB-$(echo "$sources $PROJECT" | digest)-"
          echo "report=$RUNNER_TEMP/cargo-mutate/report"
        } >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/cargo-mutate/tool/bin" >> "$GITHUB_PATH"
        mkdir -p "$RUNNER_TEMP/cargo-mutate/cache"

    - id: tool
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/cargo-mutate/tool
        key: ${{ steps.setup.outputs.tool }}

    - if: steps.tool.outputs.cache-hit != 'true'
      shell: bash
      # In this folder, the project's choice of toolchain does not apply.
      run: cd "$GITHUB_ACTION_PATH" && cargo install --locked --path runner --root "$RUNNER_TEMP/cargo-mutate/tool"

    - if: steps.tool.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/cargo-mutate/tool
        key: ${{ steps.setup.outputs.tool }}

    - if: inputs.merge == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/cargo-mutate/cache
        key: ${{ steps.setup.outputs.verdicts }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.setup.outputs.verdicts }}

    - id: base
      if: inputs.merge == ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: |
        since=${SINCE:-${PULL_BASE:-$QUEUE_BASE}}
        [ -n "$since" ] || exit 0
        head=$(git rev-parse HEAD)
        fetch() { [ "$(git rev-parse --is-shallow-repository)" = false ] || git fetch --quiet --no-tags "$@"; }
        if [ -z "$SINCE" ] && [ "$GITHUB_EVENT_NAME" = pull_request_target ] && [ "$head" = "$GITHUB_SHA" ]; then
          # A diff of the base with itself would pass any pull request.
          echo "::error::this checkout is the base branch and lacks the pull request; use the event pull_request"
          exit 1
        elif [ -z "$SINCE" ] && [[ $GITHUB_EVENT_NAME = pull_request* ]] && [ "$head" = "$GITHUB_SHA" ]; then
          # This is the merge that GitHub made. The event's base may be older than its first parent,
          # and a diff from there would take in what others have merged since.
          git cat-file -e 'HEAD^1' 2> /dev/null || fetch --depth=2 origin "$head"
          since=$(git rev-parse 'HEAD^1')
        elif [ -z "$SINCE" ]; then
          fetch --unshallow origin "$head" "$since"
        fi
        echo "since=$since" >> "$GITHUB_OUTPUT"

    - name: Test mutants
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        SINCE: ${{ steps.base.outputs.since }}
        STRICT: ${{ inputs.strict }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
        REPORT: ${{ steps.setup.outputs.report }}
        CARGO_MUTATE_CACHE: ${{ runner.temp }}/cargo-mutate/cache
      run: |
        # The tests must not see these, or a new base would count as a changed environment.
        export -n ARGS SINCE STRICT SHARD MERGE REPORT
        command=(cargo-mutate run)
        [ -z "$MERGE" ] || command=(cargo-mutate merge "$MERGE"/*)
        command+=(--output "$REPORT")
        [ -z "$SINCE" ] || command+=(--since "$SINCE")
        [ -z "$SHARD" ] || command+=(--shard "$SHARD")
        [ "$STRICT" = false ] || command+=(--strict)
        # xargs splits at spaces and honours quotes, and expands nothing.
        words=$(printf '%s' "$ARGS" | xargs printf '%s\n')
        while IFS= read -r word; do [ -z "$word" ] || command+=("$word"); done <<< "$words"
        if [ -z "$SHARD" ]; then
          "${command[@]}"
        else
          # Annotations come once, from the merge.
          env -u GITHUB_ACTIONS "${command[@]}" || [ $? -eq 2 ]
        fi

    - name: Write the summary
      if: ${{ !cancelled() && inputs.shard == '' }}
      shell: bash
      env:
        REPORT: ${{ steps.setup.outputs.report }}
      run: |
        if [ -f "$REPORT/report.json" ]; then
          cargo-mutate report --output "$REPORT" --format markdown >> "$GITHUB_STEP_SUMMARY"
          cargo-mutate report --output "$REPORT" --format html --out "$REPORT/report.html"
        else
          echo "## Mutation testing did not finish" >> "$GITHUB_STEP_SUMMARY"
        fi

    # Also after survivors, since the next push will want these verdicts.
    - if: ${{ !cancelled() && inputs.merge == '' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/cargo-mutate/cache
        key: ${{ steps.setup.outputs.verdicts }}${{ github.run_id }}-${{ github.run_attempt }}
