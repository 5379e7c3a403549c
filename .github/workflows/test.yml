name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal --component clippy && rustup default 1.95
      - run: cargo clippy --locked --workspace --all-targets -- --deny warnings
      - if: runner.os == 'Linux'
        run: cargo test --locked --workspace
      # The other tests of the binary use /proc and GNU tools.
      - if: runner.os != 'Linux'
        run: |
          cargo test --locked -p mutants-os
          cargo test --locked -p cargo-mutate --lib
          cargo test --locked -p cargo-mutate --test cli cases::

  oldest-rust:
    name: What goes into a user's build, on Rust 1.88
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.88 --profile minimal
      - run: cargo +1.88 check --locked -p mutants-macro -p mutants-harness -p mutants-runtime
