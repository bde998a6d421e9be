---
- name: Go back to rollout_rollback
  stacksets.aws.cfn_stack_sets:
    stack_sets: "{{ rollout_stack_set }}"
    override:
      - "{{ rollout_way_back.rollback.override }}"
      - "{{ {} if rollout_rollback | string | trim | lower == 'previous' else rollout_rollback }}"
    files_dir: "{{ rollout_files_dir }}"
  register: rollout_result
