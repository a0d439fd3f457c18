# Judges each pull request by running its tests, and keeps one comment up to date. It needs no key and no model.
# The job that runs the tests cannot write, and the job that can write runs none of the request's code.
# A maintainer lets a violation pass with the label `regreen-waive:RULE`. Make `judge` a required check.
name: regreen verify

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

concurrency:
  group: regreen-verify-${{ github.event.pull_request.number }}
  cancel-in-progress: true

permissions: {}

jobs:
  judge:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: read # Who added a label,
      actions: read # and whether that was after the last push.
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      # Install what your tests need here, as your test workflow does.
      - uses: OWNER/regreen@REF
        with:
          args: >-
            verify --base ${{ github.event.pull_request.base.sha }} --policy feature --model none
            --waive-labels --format json
          token: ${{ github.token }}
          output: ${{ runner.temp }}/verdict.json
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        if: ${{ !cancelled() }}
        with:
          name: regreen-verdict
          path: ${{ runner.temp }}/verdict.json

  comment:
    needs: judge
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          name: regreen-verdict
          path: ${{ runner.temp }}
      - uses: OWNER/regreen@REF
        with:
          args: merge "${{ runner.temp }}/verdict.json" --post
          token: ${{ github.token }}
          sandbox: false
          passing-codes: 0 1 3
