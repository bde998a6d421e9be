---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

# Run this with the inventory beside it: -i stacksets_accounts.yml
- name: Find a set's accounts in the inventory
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    set_name: "{{ prefix }}-inventory"
  tasks:
    - name: Deploy a set
      stacksets.aws.cfn_stack_set:
        name: "{{ set_name }}"
        template: "{{ baseline_template }}"
        permission_model: SERVICE_MANAGED
        stack_instances:
          - deployment_targets: {organizational_unit_ids: "{{ ous.prod.id }}"}
            regions: "{{ other_region }}"

    - name: Read the inventory again
      ansible.builtin.meta: refresh_inventory

    - name: Test, and clean up
      block:
        - name: The accounts are hosts, in groups by OU, set and tag
          vars:
            web: "{{ hostvars[account.prod_web.name] }}"
            in_prod: "{{ [account.prod_web.name, account.prod_data.name] | sort }}"
            prod_group: "ou{{ ous.prod.path | regex_replace('\\W', '_') }}"
            workloads_group: "ou{{ ous.workloads.path | regex_replace('\\W', '_') }}"
          ansible.builtin.assert:
            that:
              - groups[prod_group] | sort == in_prod
              - groups[workloads_group] | length == 5
              - groups['stack_set_' ~ set_name | replace('-', '_')] | sort == in_prod
              - groups.env_prod | length == 3
              - web.account_id == account.prod_web.id
              - web.organizational_unit_path == ous.prod.path
              - web.stack_sets[set_name][other_region] == 'CURRENT'

        - name: Run a module on an account's host, which needs its local connection and boto3
          stacksets.aws.cfn_stack_set_info:
            name: "{{ set_name }}"
            accounts: "{{ hostvars[account.prod_web.name].account_id }}"
          delegate_to: "{{ account.prod_web.name }}"
          register: found
          failed_when: found.stack_sets[0].instance_counts.total != 1
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
