# Looks for a fix to each red pull request. It runs the request's code, so it holds no token that can write:
# regreen-autofix-push.yml takes its report from here.
name: regreen autofix

on: pull_request

concurrency:
  group: regreen-autofix-${{ github.event.pull_request.number }}
  cancel-in-progress: true

permissions: {}

jobs:
  find:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      # Install what your tests need here, as your test workflow does.
      - uses: OWNER/regreen@REF
        with:
          args: fix --dry-run --model none --format json
          output: ${{ runner.temp }}/fix.json
          passing-codes: 0 1 3
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: regreen-fix
          path: ${{ runner.temp }}/fix.json
