# Reviews a large pull request on several machines, with proof by execution, and posts one report.
# The jobs that run the tests cannot write, and the job that can write runs none of the request's code.
name: regreen matrix review

on: pull_request

permissions: {}

jobs:
  review:
    runs-on: ubuntu-24.04
    environment: regreen # Keep the model's key there, away from other workflows.
    permissions:
      contents: read
    strategy:
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      # Install what your tests need here, or leave out --prove.
      - uses: OWNER/regreen@REF
        with:
          args: review --prove --shard ${{ matrix.shard }}/${{ strategy.job-total }} --format json
          output: ${{ runner.temp }}/shard-${{ matrix.shard }}.json
          passing-codes: 0 1 3
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: regreen-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-${{ matrix.shard }}.json

  merge:
    needs: review
    # A skipped job counts as a passed check, so this one runs and refuses a missing shard.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          pattern: regreen-shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - uses: OWNER/regreen@REF
        with:
          args: merge "${{ runner.temp }}/shards" --post
          token: ${{ github.token }}
          sandbox: false
