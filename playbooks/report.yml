---
# Writes a report on stack sets and plans, as a web page or as Markdown.
# Its variables are documented in roles/report/README.md.
- name: Report on stack sets
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/shared.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    stacksets_playbook_variables: report_(path|stack_sets|regions|plans|title|no_log_parameters)
  module_defaults:
    group/stacksets.aws.aws: "{{ stacksets_shared_options }}"
  pre_tasks:
    - name: Load the variables
      ansible.builtin.import_tasks: tasks/variables.yml

    - name: List its sets
      ansible.builtin.import_tasks: tasks/listed.yml
  tasks:
    # The role would take a relative path from this playbook's folder, and nothing can override an extra variable.
    - name: Write the report
      stacksets.aws.cfn_stack_set_report:
        path: "{{ report_path | default('', true) | trim | default('stacksets-report.html', true) | expanduser | realpath }}"
        stack_sets: "{{ report_stack_sets | default(omit, true) }}"
        regions: "{{ report_regions if [report_regions | default('')] | flatten | join | trim else omit }}"
        listed_sets: "{{ stacksets_listed.stack_sets }}"
        plans: >-
          {{ report_plans if [report_plans | default('', true)] | flatten | join | trim
             else stacksets_plans | default(omit, true) }}
        no_log_parameters: >-
          {{ [report_no_log_parameters | default([], true), stacksets_checked.no_log_parameters.values() | list]
             | flatten }}
        title: "{{ report_title | default(omit, true) }}"
      register: report_result

    - name: Show the summary
      stacksets.aws.show:
        lines: ["{{ report_result.path }}: {{ report_result.summary }}"]
