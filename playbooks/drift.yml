---
# Finds the resources that no longer match their stack set's template.
# Its variables are documented in docs/awx.md.
- name: Detect drift
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/shared.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    stacksets_playbook_variables: drift_(stack_sets|regions|max_age|fail)
    drift_named: >-
      {{ [drift_stack_sets | default([], true)] | flatten | join(" ") | replace(",", " ") | split | unique | list }}
  module_defaults:
    group/stacksets.aws.aws: "{{ stacksets_shared_options }}"
  pre_tasks:
    - name: Load the variables
      ansible.builtin.import_tasks: tasks/variables.yml

    - name: List its sets
      ansible.builtin.import_tasks: tasks/listed.yml
  tasks:
    # A loop prints its items, and a mapping that has landed here may hold a secret.
    - name: Check the names
      stacksets.aws.show:
        result:
          msg: "{{ 'drift_stack_sets holds a mapping. Give only the names of the sets.' if drift_has_mapping | bool else '' }}"
      vars:
        drift_has_mapping: "{{ drift_named | select('search', '[{]|:$') | list | length > 0 }}"

    - name: Find the stack sets
      stacksets.aws.cfn_stack_sets_find:
        stack_sets: "{{ drift_named or omit }}"
        regions: "{{ drift_regions if [drift_regions | default('')] | flatten | join | trim else omit }}"
        listed_sets: "{{ stacksets_listed.stack_sets }}"
      failed_when: false
      register: drift_listed

    - name: Note the sets and the time
      ansible.builtin.set_fact:
        drift_sets: "{{ drift_listed.stack_sets | default([]) }}"
        drift_began: "{{ now().timestamp() }}"
        drift_found: {}
        drift_lines: []
        drift_problems: "{{ [drift_listed.msg] if drift_listed.msg is defined else [] }}"

    # A task for each set: the results of one loop would be a single event, too large for AWX.
    - name: Check each set
      ansible.builtin.include_tasks: "tasks/{{ 'drift.yml' if drift_set else 'drift_start.yml' }}"
      loop: "{{ ([{}] if drift_sets | length > 1 and not ansible_check_mode else []) + drift_sets }}"
      loop_control:
        loop_var: drift_set
        label: "{{ drift_set.key | default('all') }}"

    - name: Publish the counts
      ansible.builtin.set_stats:
        aggregate: false
        data:
          stacksets_drift: "{{ drift_found }}"

    - name: Show the outcome
      stacksets.aws.show:
        result:
          summary: >-
            {{ (drift_lines or ([] if drift_problems else ['There is no stack set to check.']))
               + (['Regions read: ' ~ drift_listed.regions | join(', ')] if drift_listed.regions is defined else []) }}
          msg: "{{ drift_problems | join('\n') }}"
