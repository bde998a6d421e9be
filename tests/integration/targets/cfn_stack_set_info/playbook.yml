---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: Describe a set, with account names and outputs
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set_info
    set_name: "{{ prefix }}-info"
  tasks:
    - name: Test, and clean up
      block:
        - name: Deploy a set
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            template: "{{ baseline_template }}"
            permission_model: SERVICE_MANAGED
            stack_instances:
              - deployment_targets: {organizational_unit_ids: "{{ ous.prod.id }}"}
                regions: "{{ other_region }}"
                parameter_overrides: {RetentionDays: 365}

        - name: Read everything in check mode
          stacksets.aws.cfn_stack_set_info: &everything
            name: "{{ set_name }}"
            include: template, operations, targets, parameter_overrides, outputs, account_names
            outputs_role_name: OrganizationAccountAccessRole
            accounts: "{{ account.prod_web.name }}"
          check_mode: true
          register: dry

        - name: Read everything
          stacksets.aws.cfn_stack_set_info: *everything
          register: real

        - name: Both give the same, and change nothing
          vars:
            found: "{{ real.stack_sets[0] }}"
          ansible.builtin.assert:
            that:
              - real is not changed
              - real.stack_sets == dry.stack_sets
              - "'AuditLog' in found.template"
              - found.targets[0].regions == [other_region]
              - found.operations | map(attribute='status') | list == ['SUCCEEDED']
              - found.instance_counts.total == 1
              - found.stack_instances[0].account == account.prod_web.id
              - found.stack_instances[0].organizational_unit_path == ous.prod.path
              - found.stack_instances[0].parameter_overrides.RetentionDays == '365'
              - found.stack_instances[0].outputs.AuditLogName | length > 0
              - not in_sandbox or lookup('sandbox', 'writes') | length == 2

        - name: An empty filter is refused
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: {name: "{{ set_name }}", accounts: ""}
            says: [accounts is empty]
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
