# When CI fails on one of this repository's branches, proposes a proven fix as a pull request.
# The job that runs the tests cannot write, and the job that can write runs none of the branch's code.
name: regreen fix

# Forks are left out below, so the code that runs is that of people who can already push.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [CI] # The name of your test workflow.
    types: [completed]

permissions: {}

jobs:
  find:
    if: >-
      github.event.workflow_run.conclusion == 'failure' &&
      github.event.workflow_run.head_repository.full_name == github.repository &&
      !startsWith(github.event.workflow_run.head_branch, 'regreen/')
    runs-on: ubuntu-24.04
    environment: regreen # Keep the model's key there, away from other workflows.
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.workflow_run.head_sha }}
          fetch-depth: 0
          persist-credentials: false
      # Install what your tests need here, as your test workflow does.
      - uses: OWNER/regreen@REF
        with:
          args: fix --dry-run --format json
          output: ${{ runner.temp }}/fix.json
          passing-codes: 0 1 3
        env:
          # Optional: with a key, an agent takes over from search. The tests cannot see it.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: regreen-fix
          path: ${{ runner.temp }}/fix.json

  propose:
    needs: find
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.workflow_run.head_sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          name: regreen-fix
          path: ${{ runner.temp }}
      - uses: OWNER/regreen@REF
        with:
          args: merge "${{ runner.temp }}/fix.json" --open-pr --post
          # With this token, the new request's CI waits for approval. A GitHub App's token starts it at once.
          token: ${{ github.token }}
          sandbox: false
          passing-codes: 0 1 3
