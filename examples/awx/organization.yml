---
# Everything that the organization runs. The names are those of the sandbox's built-in organization.
stacksets_operation_preferences:
  max_concurrent_percentage: 25
  concurrency_mode: SOFT_FAILURE_TOLERANCE
  region_concurrency_type: PARALLEL

deploy_outputs_role_name: OrganizationAccountAccessRole
deploy_stack_sets:
  - name: audit-log
    template: audit-log.yml
    permission_model: SERVICE_MANAGED
    stack_instances:
      - deployment_targets: {organizational_unit_ids: [/Security]}
        regions: [us-east-1]
  - name: alerts
    template: alerts.yml
    parameters:
      AuditLogName: {stack_set: audit-log, output: LogName, account: log-archive}
    permission_model: SERVICE_MANAGED
    auto_deployment: {enabled: true}
    stack_instances:
      - deployment_targets: {organizational_unit_ids: [/Workloads]}
        regions: [us-east-1, eu-west-1]

rollout_check_tasks: check.yml
