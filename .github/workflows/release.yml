name: Release

on:
  workflow_dispatch:
    inputs:
      version:
        description: The version in package.json, as a check
        required: true
      marketplace:
        description: Publish to the Visual Studio Marketplace too
        type: boolean
        default: true

permissions:
  contents: read

concurrency: release

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    defaults:
      run:
        # A login shell activates the environment that holds the tools.
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Node.js and the tools that the tests run
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          condarc: "channels: [conda-forge]"
          create-args: nodejs=20 actionlint shellcheck bubblewrap go make pytest ripgrep
          cache-environment: true
      - name: Let bubblewrap create user namespaces, which Ubuntu forbids
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Build the packages, once
        env:
          VERSION: ${{ inputs.version }}
        run: |
          if [ "$(node -p 'require("./package.json").version')" != "$VERSION" ]; then
            echo "::error::package.json has another version. Commit the new one first."
            exit 1
          fi
          # The Marketplace page loads the README's images from the repository.
          npm pkg set "repository=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          npm run package
          npm pack
          mkdir "$RUNNER_TEMP/release"
          mv "parallax-$VERSION.vsix" "parallax-$VERSION.tgz" "$RUNNER_TEMP/release"
          cd "$RUNNER_TEMP/release"
          sha256sum -- * > SHA256SUMS
      - name: Test those files
        env:
          PARALLAX_TEST_VSIX: ${{ runner.temp }}/release/parallax-${{ inputs.version }}.vsix
          PARALLAX_TEST_TARBALL: ${{ runner.temp }}/release/parallax-${{ inputs.version }}.tgz
        run: .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: ${{ runner.temp }}/release
          if-no-files-found: error

  publish:
    needs: test
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
    env:
      VERSION: ${{ inputs.version }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - run: sha256sum --check SHA256SUMS
      - name: Publish on GitHub
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "v$VERSION" --repo "$GITHUB_REPOSITORY" --target "$GITHUB_SHA" --generate-notes ./*
      - name: Publish to the Marketplace
        if: inputs.marketplace
        env:
          VSCE_PAT: ${{ secrets.VSCE_PAT }}
        run: npx --yes @vscode/vsce@3 publish --packagePath "parallax-$VERSION.vsix"
