---
- name: The wave is healthy
  ansible.builtin.assert:
    that: rollout_wave.accounts | intersect(unhealthy_accounts) | length == 0
    quiet: true

- name: Note that the wave has passed
  ansible.builtin.set_fact:
    passed_waves: "{{ passed_waves | default([]) + [rollout_wave.number] }}"
