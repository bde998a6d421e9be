---
# The stack set that docs/tutorial.md starts from. It stands for one that another tool has made.
stacksets_region: us-east-1
# This is the sandbox's management account, so credentials for any other account are refused.
stacksets_allowed_caller_account_ids: ["111111111111"]

deploy_stack_sets:
  - name: audit-log
    template: audit-log.yml
    parameters:
      RetentionDays: 30
    permission_model: SERVICE_MANAGED
    auto_deployment: {enabled: true}
    stack_instances:
      - deployment_targets: {organizational_unit_ids: [/Workloads]}
        regions: [us-east-1, eu-west-1]
