# regreen for merge requests. In .gitlab-ci.yml:
#
#   include:
#     - local: .gitlab/regreen.yml
#
# Every job is in the stage .post. GitLab starts no pipeline that has jobs there alone, so these join the
# pipeline that runs your tests, of a branch or of a merge request, and never stand in for it.
#
# Variables to set in the project's CI/CD settings:
#   REGREEN_RELEASE     the address of a release's folder, with its archives and SHA256SUMS
#   GITLAB_TOKEN        an access token with the scope `api`, limited to the environment `regreen`, so that
#                       only the jobs that name that environment get it; none of them runs your tests
#   REGREEN_VERIFY      "true" to judge each change by its tests
#   REGREEN_READ_TOKEN  a token with the scope `read_api`, if maintainers' labels are to waive violations
#   REGREEN_PROPOSE     "push" to add a fix to its merge request, or "true" to open another one for it
#   a provider's key, if you want a model
#
# `regreen-verify` and `regreen-fix` run your tests, with your `default:` image and `before_script`. They
# need git, curl, and bubblewrap, or REGREEN_SANDBOX=local if the job's own container is isolation enough.

.regreen:
  stage: .post
  variables:
    GIT_DEPTH: "0"
  script:
    - |
      tool=$(mktemp -d) name=regreen-$(uname -m)-unknown-linux-gnu
      for file in SHA256SUMS "$name.tar.gz"; do
        curl --fail --silent --show-error --location --output "$tool/$file" "${REGREEN_RELEASE:?}/$file"
      done
      (cd "$tool" && grep -F " $name.tar.gz" SHA256SUMS | sha256sum -c && tar -xzf "$name.tar.gz")
      export PATH="$tool/$name:$PATH"
      mkdir -p .regreen-reports && echo '*' >.regreen-reports/.gitignore

.regreen-writes:
  extends: .regreen
  image: buildpack-deps:bookworm-scm
  # Your `before_script` and cache may hold the change's own code.
  inherit:
    default: [tags]
  environment:
    name: regreen
    action: access

.regreen-tests:
  extends: .regreen
  dependencies: []
  script:
    - if [ -n "${GITLAB_TOKEN:-}" ]; then echo "Limit GITLAB_TOKEN to the environment regreen."; exit 2; fi
    - !reference [.regreen, script]
  artifacts:
    when: always
    paths: [.regreen-reports/*.json]
    expire_in: 1 day

.regreen-only-changes:
  rules:
    - if: $CI_MERGE_REQUEST_IID == null && ($CI_COMMIT_BRANCH == null || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH)
      when: never

regreen-review:
  extends: .regreen-writes
  needs: []
  rules:
    - !reference [.regreen-only-changes, rules]
    - when: on_success
  script:
    - !reference [.regreen, script]
    - regreen review --post --format gitlab >.regreen-reports/code-quality.json
  artifacts:
    when: always
    reports:
      codequality: .regreen-reports/code-quality.json

regreen-verify:
  extends: .regreen-tests
  needs: []
  rules:
    - !reference [.regreen-only-changes, rules]
    - if: $REGREEN_VERIFY == "true"
  script:
    - !reference [.regreen-tests, script]
    - >-
      GITLAB_TOKEN=${REGREEN_READ_TOKEN:-} regreen verify --policy feature --model none --waive-labels
      --base "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-origin/$CI_DEFAULT_BRANCH}" --format json >.regreen-reports/verdict.json

regreen-comment:
  extends: .regreen-writes
  needs: [regreen-verify]
  rules:
    - !reference [.regreen-only-changes, rules]
    - if: $REGREEN_VERIFY == "true"
      when: always
  script:
    - !reference [.regreen, script]
    - regreen merge .regreen-reports/verdict.json --post || case $? in 1 | 3) ;; *) exit 2 ;; esac

regreen-fix:
  extends: .regreen-tests
  rules:
    - !reference [.regreen-only-changes, rules]
    - if: $REGREEN_PROPOSE =~ /^(true|push)$/ && $CI_COMMIT_REF_NAME !~ /^regreen\//
      when: on_failure
  script:
    - !reference [.regreen-tests, script]
    - regreen fix --dry-run --format json >.regreen-reports/fix.json || case $? in 1 | 3) ;; *) exit 2 ;; esac

regreen-propose:
  extends: .regreen-writes
  needs: [regreen-fix]
  rules:
    - !reference [.regreen-only-changes, rules]
    - if: $REGREEN_PROPOSE =~ /^(true|push)$/ && $CI_COMMIT_REF_NAME !~ /^regreen\//
  script:
    - !reference [.regreen, script]
    - if [ "$REGREEN_PROPOSE" = push ]; then how=--push; else how=--open-pr; fi
    - regreen merge .regreen-reports/fix.json "$how" --post || case $? in 1 | 3) ;; *) exit 2 ;; esac
