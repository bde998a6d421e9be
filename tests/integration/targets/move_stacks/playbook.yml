---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: Move stacks from one set to another
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set_import
    old: "{{ prefix }}-move-old"
    new: "{{ prefix }}-move-new"
    journal: "{{ folder.path }}/move.json"
  tasks:
    - name: Make a folder for the journal
      ansible.builtin.tempfile:
        state: directory
      register: folder

    - name: Test, and clean up
      block:
        - name: Deploy a set with overrides, one of which equals the set's value
          stacksets.aws.cfn_stack_set:
            name: "{{ old }}"
            template: "{{ baseline_template }}"
            permission_model: SERVICE_MANAGED
            stack_instances:
              - deployment_targets: {organizational_unit_ids: "{{ ous.prod.id }}"}
                regions: "{{ other_region }}"
                parameter_overrides: {RetentionDays: 7, Encrypt: "false"}
            return_instances: true
          register: deployed

        - name: Create the new set
          stacksets.aws.cfn_stack_set:
            name: "{{ new }}"
            template: "{{ baseline_template }}"
            permission_model: SERVICE_MANAGED

        - name: A blank list of accounts does not move everything
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: {name: "{{ new }}", from_stack_set: "{{ old }}", accounts: "", journal_path: "{{ journal }}"}
            says: [accounts is empty]

        - name: Move one account's stack
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments:
              name: "{{ new }}"
              from_stack_set: "{{ old }}"
              accounts: "{{ account.prod_web.name }}"
              journal_path: "{{ journal }}"

        - name: Read the new set
          stacksets.aws.cfn_stack_set_info:
            name: "{{ new }}"
            include: [stack_instances, parameter_overrides]
          register: after

        - name: It holds the same stack with the same overrides, and the journal is finished
          ansible.builtin.assert:
            that:
              - real.plan.to_release[other_region] == [account.prod_web.id]
              - moved | map(attribute='stack_id') | list == before | map(attribute='stack_id') | list
              - "moved[0].parameter_overrides == {'RetentionDays': '7', 'Encrypt': 'false'}"
              - (lookup('file', real.journal_path) | from_json).stacks == []
          vars:
            moved: "{{ after.stack_sets[0].stack_instances }}"
            before: "{{ deployed.stack_instances | selectattr('account', '==', account.prod_web.id) | list }}"
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
          loop: ["{{ old }}", "{{ new }}"]
          loop_control: {loop_var: set_name}

        - name: Remove the journal
          ansible.builtin.file:
            path: "{{ folder.path }}"
            state: absent
