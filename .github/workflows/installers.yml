name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs only on a system at least as new as the one that built it.
        os: [windows-latest, macos-latest, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      HAS_CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE != '' }}
      HAS_NOTARY: ${{ secrets.APPLE_APP_PASSWORD != '' }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: python -m pip install uv

      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --no-progress --yes

      - name: Install the libraries that Qt needs, so that they are bundled
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes libegl1 libgl1 libcups2 libdbus-1-3 libfontconfig1 \
            fonts-dejavu-core libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 \
            libxkbcommon-x11-0 libwayland-cursor0

      - name: Unlock the signing certificate
        if: runner.os == 'macOS' && env.HAS_CERTIFICATE == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          IDENTITY: ${{ secrets.MACOS_SIGNING_IDENTITY }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db
          lock=$(uuidgen)
          security create-keychain -p "$lock" "$keychain"
          security set-keychain-settings -lut 21600 "$keychain"
          security unlock-keychain -p "$lock" "$keychain"
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/signing.p12"
          security import "$RUNNER_TEMP/signing.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          rm "$RUNNER_TEMP/signing.p12"
          security set-key-partition-list -S apple-tool:,apple: -k "$lock" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain" login.keychain-db
          echo "PRAXIS_SIGNING_IDENTITY=$IDENTITY" >>"$GITHUB_ENV"

      - name: Store the notary's credentials
        if: runner.os == 'macOS' && env.HAS_NOTARY == 'true'
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          TEAM: ${{ secrets.APPLE_TEAM_ID }}
          PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          xcrun notarytool store-credentials praxis \
            --apple-id "$APPLE_ID" --team-id "$TEAM" --password "$PASSWORD"
          echo "PRAXIS_NOTARY_PROFILE=praxis" >>"$GITHUB_ENV"

      - name: Build and self-test
        run: uv run --no-default-groups python -m installers

      - uses: actions/upload-artifact@v6
        with:
          name: Praxis-${{ runner.os }}
          path: dist/Praxis-*
          compression-level: 0
          if-no-files-found: error
