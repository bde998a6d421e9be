---
# Mends the stuck, inoperable or drifted instances of one stack set.
# Its variables are documented in docs/reference/cfn_stack_set_repair.md.
- name: Repair a stack set
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/shared.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    stacksets_playbook_variables: repair_(stack_set|fix|accounts|regions|max_repairs|skip_resources|journal_path)
    repair_name: "{{ repair_stack_set | default('', true) | string | trim }}"
  module_defaults:
    group/stacksets.aws.aws: "{{ stacksets_shared_options }}"
  pre_tasks:
    - name: Load the variables
      ansible.builtin.import_tasks: tasks/variables.yml
  tasks:
    - name: Check that the repair is named
      stacksets.aws.show:
        result:
          msg: >-
            {{ '' if repair_name and repair_fix | default('', true) else
               'Give the set in repair_stack_set, and any of rollback, inoperable and drift in repair_fix.' }}

    - name: Check that the journal outlives the job
      stacksets.aws.show:
        result:
          msg: AWX deletes a job's files, and so would lose a stack that is in no set. Give repair_journal_path on a volume.
      when: >-
        awx_job_id is defined and not ansible_check_mode and 'inoperable' in repair_fix | string | lower
        and not repair_journal_path | default('', true) | trim

    # A playbook that runs by name has its own folder inside the collection, so the journal's path starts at the current one.
    - name: Mend the instances
      stacksets.aws.cfn_stack_set_repair:
        name: "{{ repair_name }}"
        fix: "{{ repair_fix }}"
        accounts: "{{ omit if repair_accounts | default('') | string | trim == '' else repair_accounts }}"
        regions: "{{ omit if repair_regions | default('') | string | trim == '' else repair_regions }}"
        max_repairs: "{{ omit if repair_max_repairs | default('') | string | trim == '' else repair_max_repairs }}"
        skip_resources: "{{ repair_skip_resources | default('') }}"
        journal_path: >-
          {{ repair_journal_path | default('', true) | trim
             | default('stacksets-repair-' ~ repair_name | regex_replace('[^A-Za-z0-9-]', '-') ~ '.json', true)
             | expanduser | realpath }}
        no_log_parameters: "{{ stacksets_checked.no_log_parameters[repair_name] | default('') }}"
      failed_when: false
      register: repair_result

    - name: Show the outcome
      stacksets.aws.show:
        result: "{{ repair_result }}"
