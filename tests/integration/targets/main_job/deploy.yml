---
- name: Define the stack set
  stacksets.aws.cfn_stack_set:
    name: "{{ set_name }}"
    template: "{{ baseline_template }}"
    parameters: {RetentionDays: 90, Encrypt: "{{ encrypt }}"}
    capabilities: [CAPABILITY_NAMED_IAM]
    permission_model: SERVICE_MANAGED
    auto_deployment: {enabled: true}
    managed_execution: true
  register: first

- name: Deploy it to an OU
  stacksets.aws.cfn_stack_set_instance:
    stack_set_name: "{{ set_name }}"
    deployment_targets: {organizational_unit_ids: ["{{ ous.security.id }}"]}
    regions: "{{ regions }}"
    parameter_overrides: {RetentionDays: "{{ retention }}"}
  register: second
