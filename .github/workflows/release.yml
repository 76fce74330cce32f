# A tag such as v0.2.0 makes a draft release, whose files are what the installers and `palfrey update` read.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        # The oldest Linux on offer, since a build needs the C library that it was made with or a later one.
        system: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/package release
      - run: test "v$(cat release/VERSION)" = "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: release/*.tar.gz

  apk:
    runs-on: ubuntu-24.04
    # The toolchain that scripts/test uses, and the Debian packages that android/core/libraries names.
    container: debian:12
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Build and sign
        env:
          KEYSTORE_BASE64: ${{ secrets.ANDROID_KEYSTORE_BASE64 }}
          PALFREY_KEYSTORE_PASSWORD: ${{ secrets.ANDROID_KEYSTORE_PASSWORD }}
        run: |
          if [[ -z $KEYSTORE_BASE64 || -z $PALFREY_KEYSTORE_PASSWORD ]]; then
            echo "::error::Set the secrets ANDROID_KEYSTORE_BASE64 and ANDROID_KEYSTORE_PASSWORD. See android/README.md."
            exit 1
          fi
          export PALFREY_KEYSTORE=$RUNNER_TEMP/release.p12
          base64 -d <<< "$KEYSTORE_BASE64" > "$PALFREY_KEYSTORE"
          scripts/apk --release
      - uses: actions/upload-artifact@v4
        with:
          name: apk
          path: target/android/palfrey.apk

  publish:
    needs: [package, apk]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - working-directory: release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum palfrey-*.tar.gz palfrey.apk > SHA256SUMS
          echo "${GITHUB_REF_NAME#v}" > VERSION
          cp ../scripts/install.sh ../scripts/install.ps1 .
          gh release create "$GITHUB_REF_NAME" --draft --notes-file ../CHANGELOG.md ./*
