---
# Works out what would change in AWS, and saves that plan for review.
# Its variables are documented in roles/deploy/README.md and docs/pull-requests.md.
- name: Plan stack sets for review
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/shared.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    stacksets_playbook_deploys: true
    stacksets_playbook_leaves_files: true
    stacksets_playbook_variables: deploy_(state|purge_instances|max_parallel|outputs_role_name|files_dir)|plan_(dir|fail_on_changes)
    # A playbook that runs by name has its own folder inside the collection, so paths start at the current one.
    stacksets_plan_dir: "{{ plan_dir | default('', true) | trim | default('stacksets-plan', true) | expanduser | realpath }}"
  tasks:
    - name: Plan, and leave the files whatever happens
      block:
        - name: Load the variables
          ansible.builtin.import_tasks: tasks/variables.yml

        - name: Plan the stack sets
          stacksets.aws.cfn_stack_sets_plan:
            stack_sets: "{{ deploy_stack_sets }}"
            state: "{{ deploy_state | default('') }}"
            purge_instances: "{{ deploy_purge_instances | default('') }}"
            max_parallel: "{{ deploy_max_parallel | default('') }}"
            outputs_role_name: "{{ deploy_outputs_role_name | default('') }}"
            files_dir: "{{ deploy_files_dir | default(stacksets_files_dir, true) }}"
            plan_dir: "{{ stacksets_plan_dir }}"
            revision: "{{ stacksets_revision | default('') | string }}"
            fail_on_changes: "{{ plan_fail_on_changes | default('') }}"
          module_defaults:
            group/stacksets.aws.aws: "{{ stacksets_shared_options }}"
          # The files are what this playbook is for, and AWS is never written to.
          check_mode: false
          failed_when: false
          register: plan_result

      rescue:
        # Ansible's own message may quote a secret, so it is not passed on.
        - name: Leave the failure in the files
          stacksets.aws.cfn_stack_sets_plan:
            plan_dir: "{{ stacksets_plan_dir }}"
            error: >-
              {{ stacksets_checked.problems | default([]) | join(' ') or "Ansible failed at the task '"
                 ~ ansible_failed_task.name ~ "', which is usually an undefined variable. The job's log says which." }}
          check_mode: false
          failed_when: false
          register: plan_result

    - name: Publish the plans
      ansible.builtin.set_stats:
        aggregate: false
        data:
          stacksets_plans: "{{ plan_result.plans | default({}) }}"
          stacksets_checksums: "{{ plan_result.checksums | default({}) }}"

    - name: Show the outcome
      stacksets.aws.show:
        result: "{{ plan_result }}"
        lines: "{{ ['plan.md, plan.html and plan.json are in ' ~ plan_result.folder] if plan_result.folder is defined else [] }}"
