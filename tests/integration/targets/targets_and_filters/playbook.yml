---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: OU targets, nested and empty, with each filter
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set_instance
    set_name: "{{ prefix }}-targets-and-filters"
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
    reached: "{{ state.instances | map(attribute='account') | list }}"
  tasks:
    - name: Test, and clean up
      block:
        - name: Create the set
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            template: "{{ baseline_template }}"
            permission_model: SERVICE_MANAGED

        - name: Both OUs and accounts need a filter
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              regions: ["{{ home_region }}"]
              deployment_targets: {organizational_unit_ids: ["{{ ous.prod.id }}"], accounts: ["{{ account.dev.id }}"]}
            says: [account_filter_type, INTERSECTION, DIFFERENCE, UNION]

        - name: Deploy to nested OUs, less two accounts
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              regions: ["{{ home_region }}"]
              deployment_targets:
                organizational_unit_ids: ["{{ ous.workloads.id }}"]
                accounts: ["{{ account.prod_data.id }}", "{{ account.dev.id }}"]
                account_filter_type: DIFFERENCE

        - name: The other three have the stack
          ansible.builtin.assert:
            that:
              - real.plan.to_create[home_region] == expected
              - not in_sandbox or reached == expected
          vars:
            expected: "{{ [account.shared_services.id, account.prod_web.id, account.prod_eu.id] | sort }}"

        - name: Add an OU and an account from elsewhere
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              regions: ["{{ home_region }}"]
              deployment_targets:
                organizational_unit_ids: ["{{ ous.security.id }}"]
                accounts: ["{{ account.dev.id }}"]
                account_filter_type: UNION

        - name: They are added to the first task's instances
          ansible.builtin.assert:
            that:
              - real.plan.to_create[home_region] == [account.audit.id, account.log_archive.id, account.dev.id] | sort
              - not in_sandbox or reached | length == 6

        - name: Target an empty OU
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              regions: ["{{ home_region }}"]
              deployment_targets:
                organizational_unit_ids: ["{{ ous.empty.id }}"]

        - name: It is a target without instances
          ansible.builtin.assert:
            that:
              - real.plan.counts.to_create == 0
              - real.plan.targets_added[home_region] == [ous.empty.id]
              - ous.empty.id in real.stack_set.organizational_unit_ids

        - name: Remove one account below the root
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              regions: ["{{ home_region }}"]
              deployment_targets:
                organizational_unit_ids: ["{{ ous.root.id }}"]
                accounts: ["{{ account.prod_web.id }}"]
                account_filter_type: INTERSECTION
              state: absent

        - name: Only its stack was ever deleted
          ansible.builtin.assert:
            that:
              - real.plan.to_delete[home_region] == [account.prod_web.id]
              - not in_sandbox or deleted == [account.prod_web.id]
              - not in_sandbox or reached | length == 5
          vars:
            deleted: "{{ lookup('sandbox', 'deleted_stacks') | map(attribute='account') | list }}"
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
