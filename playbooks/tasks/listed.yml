---
- name: Note where the sets of the variables file live
  ansible.builtin.set_fact:
    stacksets_listed: >-
      {{ lookup('stacksets.aws.check_variables', stacksets_vars_file | default('', true) | string, lists_sets=true) }}

- name: Check that each has a name and a region
  stacksets.aws.show:
    result:
      msg: "{{ stacksets_listed.problems | join('\n') }}"
