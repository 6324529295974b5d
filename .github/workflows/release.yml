# Builds every download. A version's tag also drafts a release with them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: windows-2022, rhino: rh7_0-win }
          # On Apple silicon, only Rhino 8 runs natively.
          - { runner: macos-15, rhino: rh8_0-mac }
          - { runner: ubuntu-22.04 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-dotnet@v5
        with:
          dotnet-version: 8.0.x
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Rust and maturin
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
          python -m pip install "maturin>=1.9,<2"

      # First, since it takes a minute, and since `dist` only warns when NuGet fails.
      - name: Compile the add-ins against Rhino's and Revit's own assemblies
        run: |
          dotnet build bindings/dotnet/Grasshopper --configuration Release
          dotnet build bindings/dotnet/Revit --configuration Release

      - name: Build the archive and lay out the add-ins
        run: cargo xtask dist
      - name: Build the wheel
        working-directory: bindings/python
        run: maturin build --release --locked --out ../../dist
      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl
          fanlight analyze examples/office.ifc --weather examples/greensboro.epw --out "$RUNNER_TEMP/office"

      - name: Pack the add-ins
        if: matrix.rhino
        working-directory: dist
        env:
          RHINO: ${{ matrix.rhino }}
        run: |
          version=$(sed -n 's/^version: //p' addins/grasshopper/manifest.yml | tr -d '\r')
          test -f addins/grasshopper/Fanlight.Grasshopper.gha
          (cd addins/grasshopper && python -m zipfile --create "../../fanlight-$version-$RHINO.yak" ./*)
          if [ "$RUNNER_OS" = Windows ]; then
            for revit in revit-2024 revit-2025-and-later; do
              test -f "addins/$revit/Fanlight/Fanlight.Revit.dll"
              (cd "addins/$revit" && python -m zipfile --create "../../fanlight-$version-$revit.zip" ./*)
            done
          fi

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: |
            dist/*.tar.gz
            dist/*.whl
            dist/*.yak
            dist/*.zip
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
