---
# Most types are raw because a survey sends text and blanks. The module checks each value.
argument_specs:
  main:
    short_description: Roll a change of a stack set out in waves
    version_added: 1.0.0
    author: stacksets.aws contributors (!UNKNOWN)
    description:
      - This role applies a change to a stack set's instances in stages, called waves. An instance is the set's stack in
        one account and region. After each wave, the role pauses and runs your checks. A failure halts the rollout, and
        a rerun resumes it.
      - The role can also roll back, which returns the set to an earlier definition. The definition is the set's
        template, parameters and tags.
      - It registers the result of M(stacksets.aws.cfn_stack_set_waves) as C(rollout_plan). It also publishes
        C(stacksets_plans) and C(stacksets_checksums) with M(ansible.builtin.set_stats), which AWX passes to later jobs.
      - You can give any mapping or list as YAML or JSON text.
    options:
      rollout_stack_set:
        description: The change to roll out, written as the options of M(stacksets.aws.cfn_stack_set).
        type: raw
        required: true
      rollout_waves:
        description:
          - The waves, in order. A wave has either C(percent), or any of C(accounts), C(organizational_unit_ids) and
            C(regions), which work as in the C(update_targets) of M(stacksets.aws.cfn_stack_set).
          - C(percent) is a share of all the set's accounts, rounded up. The wave takes that many of the remaining
            accounts, in the order of their ids.
          - An instance belongs to the first wave that names it. A last wave is added for all remaining instances.
          - This is required unless O(rollout_rollback_when=now).
        type: raw
        default: ""
      rollout_waves_cover:
        description:
          - Which changes go through the waves. With V(definition), new instances and changed parameter overrides wait
            for the last wave, and a warning says so.
          - With V(everything), they go through the waves too. Instances are always removed last.
        type: str
        default: definition
        version_added: 1.1.0
      rollout_check_tasks:
        description:
          - A task file that runs after each wave, on every real run. The variable C(rollout_wave) describes the wave to
            it.
        type: str
        default: ""
      rollout_pause:
        description:
          - How many seconds to wait between a wave and its check. There is a pause only if the next wave has instances
            to update, or has instances to create while the waves cover V(everything).
        type: raw
        default: 0
      rollout_rollback:
        description:
          - What a rollback returns to. Give V(previous) for the definition that the set had before the first wave, or a
            mapping of the options to go back to.
        type: raw
        default: ""
      rollout_rollback_when:
        description:
          - When to roll back. V(failure) does so when a wave or its check fails, and V(now) does so in place of the
            rollout. With V(never), a failure only halts the rollout.
        type: str
        default: failure
      rollout_backup:
        description:
          - A folder on the host that runs the task, or C(s3://BUCKET/PREFIX). The set's definition is saved there
            before the first wave, without its hidden values, so that a later run can go back to V(previous).
          - A rerun of a halted rollout does not overwrite the backup.
        type: str
        default: ""
        version_added: 1.1.0
      rollout_files_dir:
        description: A folder to search first for templates, parameter files and the task file.
        type: str
        default: ""
      rollout_require_approval:
        description: Whether to refuse a real run unless it is given the checksum that a run in check mode returned.
        type: raw
        default: false
      rollout_approved_checksums:
        description:
          - The checksum that a run in check mode returned, as a mapping by set name or as text. The role then does
            nothing that this plan did not show.
          - With O(rollout_require_approval), the default is C(stacksets_checksums), as an earlier AWX job published it.
        type: raw
