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
    description: The token for --post and --open-pr. Give none to a step that runs tests.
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

outputs:
  exit-code:
    description: 0 good, 1 a negative verdict, 2 the job could not be done, 3 no verdict.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/install" key'
    - if: steps.source.outputs.key != ''
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/regreen
        key: ${{ steps.source.outputs.key }}
    - if: steps.source.outputs.key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/install" build'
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
