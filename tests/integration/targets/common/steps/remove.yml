---
# Removes the stack set `set_name` with all its stacks, whatever state a failed target left it in.
- name: Remove the stack set
  stacksets.aws.cfn_stack_set:
    name: "{{ set_name }}"
    state: absent
    purge_instances: true
    region: "{{ home_region }}"
