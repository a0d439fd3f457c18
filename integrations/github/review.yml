# Reviews each pull request. It runs none of the request's code, so it may hold a token that can write.
# A request from a fork gets no such token and no key: the checks still run, and appear as annotations.
name: regreen review

on: pull_request

concurrency:
  group: regreen-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-24.04
    environment: regreen # Keep the model's key there, away from other workflows.
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      # The model's answers are kept, so that a push costs only what it changed.
      - uses: actions/cache@cdf6c1fa76f9f475f3d7449005a359c84ca0f306 # v5.0.3
        with:
          path: .git/regreen/state.db
          key: regreen-review-${{ github.event.pull_request.number }}-${{ github.run_id }}
          restore-keys: regreen-review-${{ github.event.pull_request.number }}-
      - uses: OWNER/regreen@REF
        with:
          args: review --post
          token: ${{ github.token }}
          sandbox: false
        env:
          # Or another provider's key. With none, the checks that need no model run.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
