---
# Everything that the organization runs. The names are those of the sandbox's built-in organization.
stacksets_region: us-east-1
stacksets_operation_preferences:
  max_concurrent_percentage: 25
  concurrency_mode: SOFT_FAILURE_TOLERANCE
  region_concurrency_type: PARALLEL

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
    waves:
      - organizational_unit_ids: [/Workloads/Dev]
