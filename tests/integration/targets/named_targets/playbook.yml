---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: Targets by path, name and tag
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set_instance
    set_name: "{{ prefix }}-named-targets"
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

        - name: A misspelt path is refused, with the near match
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              regions: ["{{ home_region }}"]
              deployment_targets: {organizational_unit_ids: ["{{ ous.prod_eu.path }}x"]}
            says: ["{{ ous.prod_eu.path }}x", "{{ ous.prod.path }}", not in the organization]

        - name: Deploy by tag, less an OU and an account
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              regions: ["{{ home_region }}"]
              deployment_targets:
                organizational_unit_ids: [/]
                account_tags: {env: prod}
                exclude_organizational_units: ["{{ ous.prod_eu.path }}"]
                exclude_accounts: ["{{ account.prod_data.name }}"]

        - name: One account is left
          ansible.builtin.assert:
            that:
              - real.plan.to_create[home_region] == [account.prod_web.id]
              - not in_sandbox or reached == [account.prod_web.id]

        - name: Deploy a self-managed set to the accounts directly in the root
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            module: cfn_stack_set
            arguments:
              name: "{{ set_name }}-self"
              template: "{{ baseline_template }}"
              stack_instances:
                - deployment_targets: {organizational_unit_ids: [/], include_nested: false}
                  regions: ["{{ home_region }}"]

        - name: It reaches the management account too
          ansible.builtin.assert:
            that:
              - real.plan.to_create[home_region] == [account.management.id, account.playground.id] | sort
              - real.instance_counts.succeeded == 2
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
          vars:
            set_name: "{{ prefix }}-named-targets{{ item }}"
          loop: ["", -self]
