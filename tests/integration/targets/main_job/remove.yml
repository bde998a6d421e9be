---
- name: Remove one region's instances, by their Terraform ID
  stacksets.aws.cfn_stack_set_instance:
    stack_set_name: "{{ parsed.name }}"
    deployment_targets: {organizational_unit_ids: "{{ parsed.organizational_unit_ids }}"}
    regions: "{{ parsed.regions }}"
    state: absent
  vars:
    parsed: "{{ [set_name, ous.security.id, other_region] | join(',') | stacksets.aws.parse_id }}"
  register: first

- name: Delete the stack set
  stacksets.aws.cfn_stack_set:
    name: "{{ set_name }}"
    state: absent
    purge_instances: true
  register: second
