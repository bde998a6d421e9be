---
requires_ansible: ">=2.16.0"
action_groups:
  aws:
    - cfn_stack_set
    - cfn_stack_set_instance
    - cfn_stack_set_info
    - cfn_stack_set_operation
    - cfn_stack_set_drift
    - cfn_stack_set_repair
    - cfn_stack_set_import
    - cfn_stack_sets
    - cfn_stack_sets_find
    - cfn_stack_sets_plan
    - cfn_stack_sets_apply
    - cfn_stack_set_waves
    - cfn_stack_set_roles
    - cfn_stack_set_access
    - cfn_stack_set_report
    - cfn_stack_set_export
