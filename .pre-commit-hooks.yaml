- id: regreen-review
  name: regreen review
  description: Checks what is staged for secrets, injection and known bug patterns. Uses no model.
  entry: regreen review --staged --model none --quiet
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
- id: regreen-verify
  name: regreen verify
  description: Before a push, runs the tests and refuses work that breaks or games them.
  entry: regreen verify --policy feature --model none --quiet
  args: [--base, origin/HEAD]
  language: rust
  pass_filenames: false
  stages: [pre-push]
