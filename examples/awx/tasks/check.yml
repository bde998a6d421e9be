---
# Runs after each wave. Put what tells you that the change is healthy here: an alarm's state, a probe.
- name: Read the wave's instances
  stacksets.aws.cfn_stack_set_info:
    name: "{{ rollout_plan.plans | first }}"
    include: [stack_instances]
    accounts: "{{ rollout_wave.accounts }}"
    regions: "{{ rollout_wave.regions }}"
    detailed_status: FAILED
  register: checked
  when: rollout_wave.instances > 0

- name: None has failed
  ansible.builtin.assert:
    that: checked.stack_sets[0].stack_instances | length == 0
  when: rollout_wave.instances > 0
