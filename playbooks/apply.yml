---
# Carries out a saved plan, and nothing else.
# Its variables are documented in roles/deploy/README.md and docs/pull-requests.md.
- name: Apply a reviewed plan
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/shared.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    stacksets_playbook_deploys: true
    stacksets_playbook_leaves_files: true
    stacksets_playbook_variables: >-
      deploy_(state|purge_instances|max_parallel|outputs_role_name|files_dir)|apply_(through_wave|rollback|approved_by|record)
    # A playbook that runs by name has its own folder inside the collection, so paths start at the current one.
    stacksets_plan_file: >-
      {{ apply_plan_file | default('', true) | trim and apply_plan_file | trim | expanduser | realpath }}
  tasks:
    - name: Apply, and leave the result whatever happens
      block:
        - name: Load the variables
          ansible.builtin.import_tasks: tasks/variables.yml

        - name: Apply the plan
          stacksets.aws.cfn_stack_sets_apply:
            stack_sets: "{{ deploy_stack_sets }}"
            state: "{{ deploy_state | default('') }}"
            purge_instances: "{{ deploy_purge_instances | default('') }}"
            max_parallel: "{{ deploy_max_parallel | default('') }}"
            outputs_role_name: "{{ deploy_outputs_role_name | default('') }}"
            files_dir: "{{ deploy_files_dir | default(stacksets_files_dir, true) }}"
            plan_file: "{{ stacksets_plan_file }}"
            # A blank is an error, since it would apply every wave.
            through_wave: "{{ apply_through_wave | default(omit) }}"
            rollback: "{{ apply_rollback | default('') }}"
            revision: "{{ stacksets_revision | default('') | string }}"
            approved_by: "{{ apply_approved_by | default('') | string }}"
            record: "{{ apply_record | default('') }}"
          module_defaults:
            group/stacksets.aws.aws: "{{ stacksets_shared_options }}"
          failed_when: false
          register: deploy_result

      rescue:
        # After Ansible's timeout, the result that the module left at its start says that the run broke off.
        - name: Leave the result as it is
          ansible.builtin.fail:
            msg: The plan may be applied in part. Run apply again with the same plan file.
          when: ansible_failed_result.timedout is defined or 'expected time frame' in ansible_failed_result.msg | default('')

        # Ansible's own message may quote a secret, so it is not passed on.
        - name: Leave the failure in the files
          stacksets.aws.cfn_stack_sets_apply:
            plan_file: "{{ stacksets_plan_file }}"
            error: >-
              {{ stacksets_checked.problems | default([]) | join(' ') or "Ansible failed at the task '"
                 ~ ansible_failed_task.name ~ "', which is usually an undefined variable. The job's log says which." }}
          failed_when: false
          register: deploy_result

    - name: Publish the results
      ansible.builtin.set_stats:
        aggregate: false
        data:
          stacksets_results: "{{ deploy_result.stack_sets | default({}) }}"

    - name: Show the outcome
      stacksets.aws.show:
        result: "{{ deploy_result }}"
