---
# Writes existing stack sets into a variables file and templates, from which you can plan and deploy.
# Its variables are documented in docs/reference/cfn_stack_set_export.md.
- name: Export stack sets
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/shared.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    stacksets_playbook_variables: export_(dest|stack_sets|regions|force|no_log_parameters)
  module_defaults:
    group/stacksets.aws.aws: "{{ stacksets_shared_options }}"
  pre_tasks:
    - name: Load the variables
      ansible.builtin.import_tasks: tasks/variables.yml
  tasks:
    # A playbook that runs by name has its own folder inside the collection, so paths start at the current one.
    - name: Write the variables file and the templates
      stacksets.aws.cfn_stack_set_export:
        dest: "{{ export_dest | default('', true) | trim | default('stacksets-export', true) | expanduser | realpath }}"
        stack_sets: "{{ export_stack_sets | default('') }}"
        regions: "{{ export_regions if [export_regions | default('')] | flatten | join | trim else omit }}"
        no_log_parameters: "{{ export_no_log_parameters | default('') }}"
        force: "{{ export_force | default('', true) | trim | default(false, true) }}"
      failed_when: false
      register: export_result

    - name: Show the outcome
      stacksets.aws.show:
        result: "{{ export_result }}"
        lines: "{{ [] if export_result.msg is defined else export_lines }}"
      vars:
        export_lines:
          - "Stack sets {{ 'to export' if ansible_check_mode else 'exported' }}: {{ export_result.stack_sets | length }}"
          - "Next: ansible-playbook stacksets.aws.plan -e stacksets_vars_file={{ export_result.path | quote }}"
