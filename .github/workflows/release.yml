# A tag such as v1.2.3 makes a draft release. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

env:
  DIST: cargo-dist@0.34.0
  REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

defaults:
  run:
    shell: bash

jobs:
  # Each target is built on its own kind of machine: only a native Linux build gets its functions ordered.
  native:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update stable --no-self-update && rustup default stable
      - run: cargo install --locked "$DIST" && pipx install "maturin>=1.16,<2"
      - name: Install each package and run setup with it
        if: runner.os == 'Linux'
        run: |
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          tests/release/install-everywhere.sh
      - run: packaging/set-repository.sh "$REPOSITORY"
      - name: Check that the tag names this version
        run: dist plan --tag "$GITHUB_REF_NAME"
      - run: packaging/build-native.sh
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/distrib/*.*

  draft:
    needs: native
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: target/distrib
          merge-multiple: true
      - run: rustup update stable --no-self-update && rustup default stable
      - run: cargo install --locked "$DIST"
      - run: packaging/set-repository.sh "$REPOSITORY"
      - run: packaging/build-installers.sh
        env:
          NPM_NAME: ${{ vars.NPM_NAME }}
      - run: |
          rm target/distrib/*-dist-manifest.json
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md target/distrib/*.*
        env:
          GH_TOKEN: ${{ github.token }}
