name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, node: 20 }
          - { os: ubuntu-latest, node: 24 }
          - { os: macos-latest, node: 22 }
          - { os: windows-latest, node: 22 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        # On Linux a login shell activates the environment that holds the tools. On macOS it would reorder the PATH.
        shell: ${{ startsWith(matrix.os, 'ubuntu') && 'bash -el {0}' || 'bash' }}
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Node.js and the tools that the tests run, on Linux
        if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          condarc: "channels: [conda-forge]"
          create-args: nodejs=${{ matrix.node }} actionlint shellcheck bubblewrap go make pytest ripgrep
          cache-environment: true
      - name: Let bubblewrap create user namespaces, which Ubuntu forbids
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # conda-forge is known to have them all only for Linux.
      - uses: actions/setup-node@v5
        if: runner.os != 'Linux'
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/setup-go@v6
        if: runner.os != 'Linux'
        with:
          go-version: stable
          cache: false
      - uses: actions/setup-python@v6
        if: runner.os != 'Linux'
        with:
          python-version: "3.13"
      - name: Install the tools that the tests run, on macOS and Windows
        if: runner.os != 'Linux'
        run: |
          python -m pip install pytest
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
          if [ "$RUNNER_OS" = Windows ]; then choco install -y --no-progress make ripgrep; else brew install ripgrep; fi
      - name: Lint, types, demo and tests
        if: runner.os != 'Windows'
        run: .ci/run
      # .ci/run looks for Unix tools.
      - name: Lint, types, demo and tests on Windows
        if: runner.os == 'Windows'
        run: |
          node scripts/install.mjs
          npm run lint
          npm run typecheck
          npm start -- --terminal
          npm run test:all
      - name: Keep the editor's screenshots
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: screenshots-${{ matrix.os }}-${{ matrix.node }}
          path: .cache/screenshots
          include-hidden-files: true
          if-no-files-found: ignore
