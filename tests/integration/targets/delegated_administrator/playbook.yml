---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: A delegated administrator manages the organization's set
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set
    set_name: "{{ prefix }}-delegated-administrator"
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
    delegated:
      assume_role: {role_arn: "{{ delegated_role_arn }}"}
    definition:
      name: "{{ set_name }}"
      call_as: delegated_admin
      template: "{{ baseline_template }}"
      permission_model: SERVICE_MANAGED
      stack_instances:
        - deployment_targets: {organizational_unit_ids: ["{{ ous.prod.id }}"]}
          regions: ["{{ home_region }}"]
  tasks:
    - name: Test, and clean up
      block:
        - name: The management account is no delegated administrator
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: "{{ definition }}"
            says: [call_as, management account, "organizations:ListDelegatedAdministrators"]

        - name: Deploy from the delegated administrator's account
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: "{{ definition | combine(delegated) }}"

        - name: The set belongs to the management account, and every call said CallAs
          ansible.builtin.assert:
            that:
              - account.management.id in real.stack_set.arn
              - real.instance_counts.succeeded == 2
              - not in_sandbox or calls | map(attribute='account') | unique | list == [account.audit.id]
              - not in_sandbox or calls | map(attribute='params.CallAs') | unique | list == ['DELEGATED_ADMIN']
              - not in_sandbox or 'DescribeStackSetOperation' in calls | map(attribute='action')
          vars:
            calls: "{{ lookup('sandbox', 'calls', service='cloudformation') }}"

        - name: Remove an instance by its Terraform ID, which carries call_as
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            module: cfn_stack_set_instance
            instance_id: "{{ set_name }},{{ account.prod_web.id }},{{ home_region }},DELEGATED_ADMIN"
            arguments: "{{ delegated | combine({'id': instance_id, 'state': 'absent'}) }}"

        - name: The other instance stays
          ansible.builtin.assert:
            that:
              - real.plan.to_delete[home_region] == [account.prod_web.id]
              - not in_sandbox or state.instances | map(attribute='account') | list == [account.prod_data.id]
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
