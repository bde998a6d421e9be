---
# `make demo` runs this against the sandbox. For your own organization, use its management account's credentials:
#
#   ansible-playbook examples/demo.yml --check --diff -e demo_workloads_ou=/Apps -e demo_security_ou=/Core
#
# A delegated administrator adds -e demo_call_as=DELEGATED_ADMIN. -e demo_state=absent removes it all again.
- name: Put an audit log into every account
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    demo_name: demo-baseline
    demo_state: present
    demo_call_as: SELF
    demo_home_region: us-east-1
    demo_regions: [us-east-1, eu-west-1]
    demo_workloads_ou: /Workloads
    demo_security_ou: /Security
  module_defaults:
    group/stacksets.aws.aws:
      region: "{{ demo_home_region }}"
      call_as: "{{ demo_call_as }}"
      operation_preferences:
        max_concurrent_count: 2
        concurrency_mode: SOFT_FAILURE_TOLERANCE
  tasks:
    - name: Deploy the baseline, with longer retention in the security accounts
      stacksets.aws.cfn_stack_set:
        name: "{{ demo_name }}"
        state: "{{ demo_state }}"
        purge_instances: "{{ demo_state == 'absent' }}"
        template: baseline.yml
        parameters:
          RetentionDays: 90
          Encrypt: true
        permission_model: SERVICE_MANAGED
        stack_instances:
          - deployment_targets:
              organizational_unit_ids: ["{{ demo_workloads_ou }}"]
            regions: "{{ demo_regions }}"
          - deployment_targets:
              organizational_unit_ids: ["{{ demo_security_ou }}"]
            regions: "{{ demo_regions }}"
            parameter_overrides:
              RetentionDays: 365
      register: baseline

    - name: Sum up
      ansible.builtin.debug:
        msg: >-
          {{ baseline.operations | length }} operations started,
          {{ baseline.instance_counts.succeeded }} stacks in place
      when: not ansible_check_mode
