name: Drift watch

on:
  schedule:
    - cron: "23 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  self-test:
    name: Newest ${{ matrix.package }}
    strategy:
      fail-fast: false
      matrix:
        package: [opencode-ai, "@opencode/cli"]
    runs-on: ubuntu-latest
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Build Parallax
        run: npm run build
      - name: Install the newest OpenCode
        env:
          PACKAGE: ${{ matrix.package }}
        run: npm install --prefix "$RUNNER_TEMP/opencode" --no-audit --no-fund "$PACKAGE@latest"
      # Exits 1 for a failure and 2 for a test that could not run. Both fail the job.
      - name: Run the self-test
        run: |
          export PARALLAX_HOME="$RUNNER_TEMP/parallax"
          node dist/cli.js doctor --drift --opencode "$RUNNER_TEMP/opencode/node_modules/.bin/opencode" 2>&1 |
            tee "$RUNNER_TEMP/table.txt"
      - name: Show what failed
        if: failure()
        run: |
          {
            echo "Download the report, and give its path to /parallax-drift in OpenCode."
            echo
            sed 's/^/    /' "$RUNNER_TEMP/table.txt"
          } >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the report
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: drift-report-${{ strategy.job-index }}
          path: ${{ runner.temp }}/parallax/drift/*.json
          if-no-files-found: ignore
