---
# A job template can only name a playbook of its project.
- name: Run the collection's playbook
  ansible.builtin.import_playbook: stacksets.aws.repair
