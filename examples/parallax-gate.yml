# Copy this to .github/workflows/. Then set the repository variable PARALLAX_PACKAGE to where you get Parallax:
# the address of its tarball, or a git URL that ends in #COMMIT.
name: Parallax gate

on:
  pull_request:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      # Two dots also refuse a branch whose base has moved. Three judge it from where it forked.
      RANGE: ${{ github.event.pull_request.base.sha }}..${{ github.event.pull_request.head.sha }}
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # Before the checkout, so that nothing in the pull request has a say in it.
      - name: Install Parallax
        env:
          PACKAGE: ${{ vars.PARALLAX_PACKAGE }}
        run: npm install --global "${PACKAGE:?Set the repository variable PARALLAX_PACKAGE}"
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      # A fork keeps its notes with its branch.
      - name: Fetch the attestations
        env:
          SOURCE: ${{ github.event.pull_request.head.repo.clone_url }}
        run: parallax attestations fetch "$SOURCE"
      # Add --require-review to want a cross-vendor PASS.
      - name: Verify the attestations
        run: parallax gate --range "$RANGE" --github

      # Notes are unsigned, so the rest runs the check here. Install whatever your check needs.
      - name: Install the project's dependencies
        id: dependencies
        if: ${{ !cancelled() }}
        run: npm ci --ignore-scripts
      - name: Run the check again
        if: ${{ !cancelled() && steps.dependencies.outcome == 'success' }}
        run: parallax gate --range "$RANGE" --rerun --github
