name: Parallax
description: Runs a pull request's checks against its base, grades its lines, and holds each changed test for a reviewer's approval.
inputs:
  working-directory:
    description: The project's folder in the repository.
    default: .
  token:
    description: Reads the pull request's reviews. It needs no right to write.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - name: Build Parallax
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm run --silent build
    - name: Judge the pull request
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: node "$GITHUB_ACTION_PATH/dist/cli.js" gate --pull-request
