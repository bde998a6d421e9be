---
- name: Load the variables file
  ansible.builtin.include_vars:
    file: "{{ stacksets_vars_file | trim | realpath }}"
  when: stacksets_vars_file | default('', true) | trim | length > 0
