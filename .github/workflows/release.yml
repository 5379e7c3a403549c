name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { system: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { system: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { system: macos-latest, target: aarch64-apple-darwin }
          - { system: macos-15-intel, target: x86_64-apple-darwin }
          - { system: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.system }}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: cargo-mutate${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --locked --release -p cargo-mutate --target "$TARGET"
      - name: Check that it is this version, and that it finds the example's survivor
        run: |
          cp "target/$TARGET/release/$PROGRAM" .
          "./$PROGRAM" mutate --version | grep -F "${GITHUB_REF_NAME#v}"
          "./$PROGRAM" mutate -d examples/luhn >verdicts.txt || [ $? = 2 ]
          grep -F "replace > with >= in is_valid" verdicts.txt
      # The name is the one that runner/Cargo.toml gives to cargo-binstall.
      - run: tar -czf "cargo-mutate-$TARGET.tar.gz" "$PROGRAM" LICENSE-APACHE LICENSE-MIT
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: cargo-mutate-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
