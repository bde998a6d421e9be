---
# Set the CI/CD variables AWS_PLAN_ROLE_ARN, a role that may only read, AWS_APPLY_ROLE_ARN, and GITLAB_TOKEN, a masked
# project access token with the role Reporter and the scope api.
default:
  image: python:3.13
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
    - ansible-playbook stacksets.aws.plan -e stacksets_vars_file=stacksets.yml
  after_script:
    - python3 ci/forge.py comment stacksets-plan/plan.md
  artifacts:
    when: always
    expire_in: 90 days
    paths: [stacksets-plan/]

apply:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  environment: production
  resource_group: stacksets
  variables:
    AWS_ROLE_ARN: $AWS_APPLY_ROLE_ARN
  script:
    - python3 ci/forge.py fetch-plan
    - >-
      ansible-playbook stacksets.aws.apply -e stacksets_vars_file=stacksets.yml
      -e apply_plan_file=stacksets-plan/plan.json
  after_script:
    - python3 ci/forge.py comment stacksets-plan/result.md
  artifacts:
    when: always
    paths: [stacksets-plan/]
