---
# Most types are raw because a survey sends text and blanks. The module checks each value.
argument_specs:
  main:
    short_description: Roll a change of a stack set out in waves
    version_added: 1.0.0
    author: stacksets.aws contributors (!UNKNOWN)
    description:
      - Updates each wave, pauses, and runs your checks. It halts on a failure, and a rerun resumes.
      - Publishes C(stacksets_plans) and C(stacksets_checksums) with M(ansible.builtin.set_stats), and registers the
        result of M(stacksets.aws.cfn_stack_set_waves) as C(rollout_plan).
    options:
      rollout_stack_set:
        description: The options of M(stacksets.aws.cfn_stack_set), or the same as YAML or JSON text.
        type: raw
        required: true
      rollout_waves:
        description:
          - "A list of C(update_targets) or C({percent: 25}), or the same as text. A last wave is added for the rest."
          - Required unless O(rollout_rollback_when=now).
        type: raw
        default: ""
      rollout_waves_cover:
        description: V(everything) takes new instances and changed overrides through the waves, beside the V(definition).
        type: str
        default: definition
        version_added: 1.1.0
      rollout_check_tasks:
        description: A task file to run after each wave, on every real run. It finds the wave in C(rollout_wave).
        type: str
        default: ""
      rollout_pause:
        description: Seconds between a wave and its check, where the next wave has instances to update.
        type: raw
        default: 0
      rollout_rollback:
        description: V(previous) for what the set had before the first wave, or a mapping of the options to go back to.
        type: raw
        default: ""
      rollout_rollback_when:
        description: V(failure) goes back when a wave or its check fails, V(now) in place of the rollout, V(never) only halts.
        type: str
        default: failure
      rollout_backup:
        description: A folder or C(s3://BUCKET/PREFIX) that keeps the old definition, for a later run to go back to.
        type: str
        default: ""
        version_added: 1.1.0
      rollout_files_dir:
        description: A folder to search first for templates, parameter files and the task file.
        type: str
        default: ""
      rollout_require_approval:
        description: Whether to refuse a real run without an approved checksum.
        type: raw
        default: false
      rollout_approved_checksums:
        description:
          - The checksum of a dry run under the set's name, or the same as text.
          - With O(rollout_require_approval), the default is the artifact C(stacksets_checksums).
        type: raw
