name: regreen
description: Repair failing tests, judge a patch, review a pull request or gate a task
branding:
  icon: check-circle
  color: green

inputs:
  args:
    description: The command and its flags, with quotes as in a shell. Nothing in it is expanded.
    default: review --post
  token:
    description: The token for the forge. One that can write belongs in no job that runs tests.
    default: ""
  output:
    description: A file for the report, instead of the log.
    default: ""
  sandbox:
    description: Whether to set up bubblewrap. A review without --prove needs none.
    default: "true"
  passing-codes:
    description: The exit codes that leave the step green, with spaces between them.
    default: "0"
  release:
    description: The address of a folder with the archives and SHA256SUMS, in place of this version's release.
    default: ""

outputs:
  exit-code:
    description: 0 good, 1 a negative verdict, 2 the job could not be done, 3 no verdict.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: download
      shell: bash
      env:
        ACTION_RELEASE: ${{ inputs.release }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/integrations/github/install" download'
    - if: steps.download.outputs.build-key != ''
      uses: actions/cache/restore@cdf6c1fa76f9f475f3d7449005a359c84ca0f306 # v5.0.3
      with:
        path: ${{ runner.temp }}/regreen
        key: ${{ steps.download.outputs.build-key }}
    - id: build
      if: steps.download.outputs.build-key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/install" build'
    # At once, since a job that ends red would save nothing.
    - if: steps.build.outputs.built == 'true'
      uses: actions/cache/save@cdf6c1fa76f9f475f3d7449005a359c84ca0f306 # v5.0.3
      with:
        path: ${{ runner.temp }}/regreen
        key: ${{ steps.download.outputs.build-key }}
    - if: inputs.sandbox == 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/sandbox"'
    - id: run
      shell: bash
      env:
        ACTION_ARGS: ${{ inputs.args }}
        ACTION_TOKEN: ${{ inputs.token }}
        ACTION_OUTPUT: ${{ inputs.output }}
        ACTION_PASSING_CODES: ${{ inputs.passing-codes }}
      run: '"$GITHUB_ACTION_PATH/integrations/github/run"'
