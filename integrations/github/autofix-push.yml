# Adds the fix that regreen-autofix.yml found to its pull request: as a commit, or on a fork as suggestions.
# GitHub runs this file as it stands on the default branch, and it runs none of the request's code.
name: regreen autofix push

# Only this trigger may write to a fork's request. The report is read as data, and checked against the event.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [regreen autofix]
    types: [completed]

permissions: {}

jobs:
  push:
    if: github.event.workflow_run.conclusion == 'success' && github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          name: regreen-fix
          path: ${{ runner.temp }}/report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: OWNER/regreen@REF
        with:
          args: merge "${{ runner.temp }}/report/fix.json" --push
          # A push with this token starts no workflow. To have CI check the fix, give a GitHub App's token.
          token: ${{ github.token }}
          sandbox: false
          passing-codes: 0 1 3
