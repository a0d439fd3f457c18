# regreen for merge requests. In .gitlab-ci.yml:
#
#   include:
#     - local: .gitlab/regreen.yml
#
# Variables to set in the project's CI/CD settings:
#   REGREEN_SOURCE   the git address that regreen is built from
#   GITLAB_TOKEN     an access token with the scope `api`, limited to the environment `regreen`, so that
#                    only the jobs that name that environment get it; none of them runs your tests
#   a provider's key, if you want a model
#
# To have fixes proposed, set REGREEN_PROPOSE to "true", and give `regreen-fix` the `image` and the
# `before_script` of your test job. It runs the tests, so it needs a runner on which bubblewrap works,
# or REGREEN_SANDBOX=local if the job's own container is isolation enough.

.regreen:
  image: rust:1.95-bookworm
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_MERGE_REQUEST_IID

regreen-install:
  extends: .regreen
  stage: build
  cache:
    key: regreen
    paths: [.regreen-tool]
  script:
    - cargo install --locked --git "$REGREEN_SOURCE" --root .regreen-tool regreen
    - echo '*' >.regreen-tool/.gitignore
  artifacts:
    paths: [.regreen-tool]
    expire_in: 1 day

regreen-review:
  extends: .regreen
  stage: test
  needs: [regreen-install]
  environment:
    name: regreen
    action: access
  script:
    - .regreen-tool/bin/regreen review --post --format gitlab >.regreen-tool/code-quality.json
  artifacts:
    when: always
    reports:
      codequality: .regreen-tool/code-quality.json

regreen-fix:
  extends: .regreen
  stage: .post
  dependencies: [regreen-install]
  rules:
    - if: $CI_MERGE_REQUEST_IID && $REGREEN_PROPOSE == "true" && $CI_MERGE_REQUEST_SOURCE_BRANCH_NAME !~ /^regreen\//
      when: on_failure
  script:
    - if [ -n "${GITLAB_TOKEN:-}" ]; then echo "Limit GITLAB_TOKEN to the environment regreen."; exit 2; fi
    - .regreen-tool/bin/regreen fix --dry-run --format json >.regreen-tool/fix.json || case $? in 1 | 3) ;; *) exit 2 ;; esac
  artifacts:
    paths: [.regreen-tool/fix.json]
    expire_in: 1 day

regreen-propose:
  extends: .regreen
  stage: .post
  # The program comes from the job that built it, and only the report from the job that ran the tests.
  needs: [regreen-fix, regreen-install]
  environment:
    name: regreen
    action: access
  rules:
    - if: $CI_MERGE_REQUEST_IID && $REGREEN_PROPOSE == "true" && $CI_MERGE_REQUEST_SOURCE_BRANCH_NAME !~ /^regreen\//
  script:
    - .regreen-tool/bin/regreen merge .regreen-tool/fix.json --open-pr --post || case $? in 1 | 3) ;; *) exit 2 ;; esac
