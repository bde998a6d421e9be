---
# Set the repository variables AWS_PLAN_ROLE_ARN, a role that may only read, and AWS_APPLY_ROLE_ARN.
name: StackSets

"on":
  pull_request:
  push:
    branches: [main]

permissions: {}

jobs:
  plan:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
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
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_PLAN_ROLE_ARN }}
          aws-region: us-east-1
      - run: ansible-playbook stacksets.aws.plan -e stacksets_vars_file=stacksets.yml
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

  apply:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: production
    concurrency:
      group: apply
      cancel-in-progress: false
    permissions:
      actions: read
      contents: read
      id-token: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: sh ci/install
      - run: python3 ci/forge.py fetch-plan
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_APPLY_ROLE_ARN }}
          aws-region: us-east-1
      - run: >-
          ansible-playbook stacksets.aws.apply -e stacksets_vars_file=stacksets.yml
          -e apply_plan_file=stacksets-plan/plan.json
      - if: ${{ always() }}
        run: python3 ci/forge.py comment stacksets-plan/result.md
        env:
          GITHUB_TOKEN: ${{ github.token }}
