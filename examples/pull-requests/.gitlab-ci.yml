---
# Set the CI/CD variables AWS_PLAN_ROLE_ARN, a role that may only read, AWS_APPLY_ROLE_ARN, and GITLAB_TOKEN, a masked
# access token with the scope api. That is the project's own with the role Reporter, or a personal one of a user who has
# only that role.
workflow:
  auto_cancel:
    # Otherwise, a new commit cancels an apply that has yet to start.
    on_new_commit: interruptible

default:
  image: python:3.13
  # GitLab's own runners allow no more. The token lasts as long, and boto3 renews its credentials with it.
  timeout: 3h
  id_tokens:
    AWS_ID_TOKEN:
      aud: sts.amazonaws.com
  before_script:
    - sh ci/install
    - echo "$AWS_ID_TOKEN" > "$AWS_WEB_IDENTITY_TOKEN_FILE"

variables:
  AWS_WEB_IDENTITY_TOKEN_FILE: $CI_PROJECT_DIR/.aws-id-token

plan:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  variables:
    AWS_ROLE_ARN: $AWS_PLAN_ROLE_ARN
  script:
    - ansible-playbook stacksets.aws.plan -e stacksets_vars_file=stacksets.yml -e "stacksets_revision=$CI_COMMIT_SHA"
  after_script:
    - python3 ci/forge.py comment stacksets-plan/plan.md
  artifacts:
    when: always
    expire_in: 90 days
    paths: [stacksets-plan/]

# Each job that extends this takes the step of its own name.
.apply:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  environment: production
  variables:
    AWS_ROLE_ARN: $AWS_APPLY_ROLE_ARN
  script:
    - sh ci/apply "$CI_JOB_NAME" "$CI_COMMIT_SHA" 9900
  after_script:
    - python3 ci/forge.py comment stacksets-plan/result.md
  artifacts:
    when: always
    paths: [stacksets-plan/]

first-wave:
  extends: .apply
  resource_group: stacksets

rest:
  extends: .apply
  needs: [{job: first-wave, artifacts: false}]
  when: manual
  resource_group: stacksets

# Going back waits in no queue, and is no deployment that GitLab could call outdated.
go-back:
  extends: .apply
  needs: []
  when: manual
  environment: {name: production, action: access}
