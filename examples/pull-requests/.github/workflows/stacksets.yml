---
# Set the repository variables AWS_PLAN_ROLE_ARN, a role that may only read, and AWS_APPLY_ROLE_ARN, a role whose
# sessions may last 6 hours. Limit the environment `production` to main, and give `approval` required reviewers.
name: StackSets

"on":
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      step:
        description: What to do with the plan
        type: choice
        options: [go-back, rest]
      pull_request:
        description: The number of the merged pull request whose plan it is. Left blank, the newest on main.
        type: string

permissions: {}

jobs:
  plan:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    # The credentials last an hour.
    timeout-minutes: 60
    concurrency:
      group: plan-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    permissions:
      contents: read
      id-token: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: sh ci/install
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.AWS_PLAN_ROLE_ARN }}
          aws-region: us-east-1
      - run: ansible-playbook stacksets.aws.plan -e stacksets_vars_file=stacksets.yml -e "stacksets_revision=$REVISION"
        env:
          REVISION: ${{ github.event.pull_request.head.sha }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: stacksets-plan
          path: stacksets-plan/
          overwrite: true
      - if: ${{ !cancelled() }}
        run: python3 ci/forge.py comment stacksets-plan/plan.md
        env:
          GITHUB_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}

  first-wave:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: production
    timeout-minutes: 350
    concurrency: &one-at-a-time
      group: apply
      # Otherwise, a job that waits is cancelled as soon as another one does.
      queue: max
    permissions: &to-apply
      actions: read
      contents: read
      id-token: write
      pull-requests: write
    outputs:
      waves_left: ${{ steps.result.outputs.waves_left }}
    # Each job that has these steps takes the step of its own name.
    steps: &apply
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: sh ci/install
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.AWS_APPLY_ROLE_ARN }}
          role-duration-seconds: 21600
          aws-region: us-east-1
      - run: sh ci/apply "$GITHUB_JOB" "$GITHUB_SHA" 19800
        env: &forge
          GITHUB_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ inputs.pull_request }}
      - id: result
        run: python3 ci/forge.py waves-left >> "$GITHUB_OUTPUT"
      - if: ${{ always() }}
        run: python3 ci/forge.py comment stacksets-plan/result.md
        env: *forge

  # The wait is a job of its own, so that it keeps no other apply from running.
  approval:
    needs: first-wave
    if: needs.first-wave.outputs.waves_left != '0'
    runs-on: ubuntu-latest
    environment: approval
    steps:
      - run: "true"

  rest:
    needs: approval
    if: ${{ !cancelled() && (needs.approval.result == 'success' || inputs.step == 'rest') }}
    runs-on: ubuntu-latest
    environment: production
    timeout-minutes: 350
    concurrency: *one-at-a-time
    permissions: *to-apply
    steps: *apply

  # Going back waits in no queue.
  go-back:
    if: inputs.step == 'go-back'
    runs-on: ubuntu-latest
    environment: production
    timeout-minutes: 350
    permissions: *to-apply
    steps: *apply
