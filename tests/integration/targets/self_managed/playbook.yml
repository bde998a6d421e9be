---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: A self-managed set with its instances in one task
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set
    set_name: "{{ prefix }}-self-managed"
    both: "{{ [account.prod_web.id, account.dev.id] | sort }}"
    definition:
      name: "{{ set_name }}"
      template: "{{ baseline_template }}"
      parameters: {RetentionDays: 90}
      tags: {Owner: platform}
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
  tasks:
    - name: Test, and clean up
      block:
        - name: Create the set in two accounts
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            group: {accounts: "{{ both }}", regions: ["{{ home_region }}"]}
            arguments: "{{ definition | combine({'stack_instances': [group]}) }}"

        - name: Both stacks are deployed
          ansible.builtin.assert:
            that:
              - real.plan.to_create[home_region] == both
              - real.stack_set.permission_model == 'SELF_MANAGED'
              - real.instance_counts.succeeded == 2
              - not in_sandbox or writes | map(attribute='action') | list == ['CreateStackSet', 'CreateStackInstances']
              - not in_sandbox or state.instances | map(attribute='parameters.RetentionDays') | list == ['90', '90']

        - name: A purge beyond max_deletions is refused
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              stack_instances: [{accounts: "{{ account.prod_web.id }}", regions: "{{ home_region }}"}]
              purge_instances: true
              max_deletions: 0
            says: [max_deletions, "{{ account.dev.id }}"]

        - name: Purge one account and override a parameter in the other
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              stack_instances:
                - accounts: "{{ account.prod_web.id }}"
                  regions: "{{ home_region }}"
                  parameter_overrides: {RetentionDays: 365}
              purge_instances: true
              max_deletions: 1

        - name: Only the unwanted stack is gone
          ansible.builtin.assert:
            that:
              - real.plan.to_delete[home_region] == [account.dev.id]
              - real.plan.to_update[home_region] == [account.prod_web.id]
              - real.stack_set.tags.Owner == 'platform'
              - not in_sandbox or lookup('sandbox', 'deleted_stacks') | length == 1
              - not in_sandbox or state.instances | map(attribute='parameters.RetentionDays') | list == ['365']

        - name: A set with instances is not deleted unasked
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: {name: "{{ set_name }}", state: absent}
            says: [purge_instances]

        - name: Delete the set with its instances
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: {name: "{{ set_name }}", state: absent, purge_instances: true}

        - name: The set is gone
          ansible.builtin.assert:
            that:
              - real.plan.stack_set == 'delete'
              - real.stack_set is none
              - not in_sandbox or lookup('sandbox', 'deleted_stacks') | length == 2
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
