---
# Ansible would quote the path that it cannot find, and a mapping that has landed here may hold a secret.
- name: Check the name of the variables file
  ansible.builtin.fail:
    msg: stacksets_vars_file holds a mapping or several lines. Give the path of one file.
  when: stacksets_vars_file | default('', true) | trim is search('[{].*:|\n')

- name: Load the variables file
  ansible.builtin.include_vars:
    file: "{{ stacksets_vars_file | trim | realpath }}"
  when: stacksets_vars_file | default('', true) | trim | length > 0
