---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: Make a set that nobody has written down
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  tasks:
    - name: Make a folder
      ansible.builtin.tempfile:
        state: directory
      register: folder

    - name: Set the variables of the playbooks
      ansible.builtin.set_fact:
        set_name: "{{ prefix }}-export"
        export_stack_sets: "{{ prefix }}-export"
        export_dest: "{{ folder.path }}"
        export_force: ""
        plan_dir: "{{ folder.path }}/plan"
        plan_fail_on_changes: true

    - name: Deploy the set
      stacksets.aws.cfn_stack_set:
        name: "{{ set_name }}"
        template: "{{ baseline_template }}"
        permission_model: SERVICE_MANAGED
        stack_instances:
          - deployment_targets:
              organizational_unit_ids: ["{{ ous.workloads.id }}"]
              exclude_accounts: ["{{ account.dev.id }}"]
            regions: ["{{ home_region }}"]
        override_rules:
          - organizational_unit_ids: ["{{ ous.prod.id }}"]
            parameter_overrides: {RetentionDays: 365}

- name: Export it
  ansible.builtin.import_playbook: stacksets.aws.export

- name: Name the exported file
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Set its variable
      ansible.builtin.set_fact:
        stacksets_vars_file: "{{ export_result.path }}"

- name: The plan shows no change, or else it fails
  ansible.builtin.import_playbook: stacksets.aws.plan

- name: Lose an instance and an override
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  tasks:
    - name: Lose them
      stacksets.aws.cfn_stack_set_instance:
        stack_set_name: "{{ set_name }}"
        accounts: ["{{ item.account }}"]
        regions: ["{{ home_region }}"]
        state: "{{ item.state }}"
        parameter_overrides: {}
      loop:
        - {account: "{{ account.prod_web.id }}", state: absent}
        - {account: "{{ account.prod_data.id }}", state: present}

- name: Deploy the exported file
  ansible.builtin.import_playbook: stacksets.aws.deploy

- name: Check the outcome
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  tasks:
    - name: Test, and clean up
      block:
        - name: Export again
          stacksets.aws.cfn_stack_set_export:
            dest: "{{ export_dest }}"
            stack_sets: "{{ set_name }}"
          register: again

        - name: Both are back, so the export is as it was
          ansible.builtin.assert:
            that:
              - export_result is changed
              - plan_result is not changed
              - "deploy_result.plans[set_name].to_create == {home_region: [account.prod_web.id]}"
              - "deploy_result.plans[set_name].to_update == {home_region: [account.prod_data.id]}"
              - deploy_stack_sets[0].override_rules[0].organizational_unit_ids == [ous.prod.path]
              - again is not changed
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml

        - name: Remove the folder
          ansible.builtin.file:
            path: "{{ folder.path }}"
            state: absent
