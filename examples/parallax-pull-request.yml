# Copy this to .github/workflows/. Name the repository that you get Parallax from, and a commit of it.
name: Parallax

on: [pull_request, pull_request_review]

permissions:
  contents: read
  pull-requests: read

jobs:
  parallax:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      # Install whatever your checks need.
      - run: npm ci
      - uses: OWNER/parallax@COMMIT
