---
major_changes:
  - >-
    ``cfn_stack_set``, and so every entry of ``plan``, ``apply`` and ``deploy``, takes ``waves``, with the gates
    ``wave_pause`` and ``wave_alarms``, and ``through_wave``, ``rollback`` and ``rollback_backup``. ``apply_through_wave``
    applies a plan up to a wave, and ``apply_rollback`` takes it back.
breaking_changes:
  - >-
    A task without waves that would finish a halted rollout is refused. Give it the waves, or ``waves: none`` to finish
    the rollout at once. That also goes for a canary that release 1.1 made under ``expected_plan``.
  - >-
    A rollback to ``previous`` also restores the description and the overrides that its waves changed, and no failing
    account stops it. To keep the overrides, give the old template and parameters in ``rollout_rollback``. Such a backup
    has ``version: 2``.
  - >-
    ``previous`` is refused where the old template repeats a hidden value and the change replaces it, since the backup
    would show that value. Give the old template in ``rollout_rollback``.
  - "``max_deletions: 0`` also refuses to remove an OU target. Raise it for the run that is to remove one."
  - >-
    ``plan_fail_on_changes`` also fails where an instance is behind, inoperable or drifted. To fail only on changes, leave
    it out, and read ``changed`` in ``plan.json``.
  - >-
    ``result.json`` has ``version: 2``, and keeps every key of version 1. Accept that number where you check it.
minor_changes:
  - >-
    A plan and a result name the instances that are uncovered, behind, inoperable or drifted, and say when they were made,
    by whom and from which ``stacksets_revision``. ``apply_record`` keeps the files of every apply.
  - >-
    ``export`` writes ``purge_instances: true`` and ``max_deletions: 0``, so that a deleted target leads to a refusal that
    shows what would go. Add both to a file that you have exported before.
  - "``member_role_name`` names the role for alarms and stack outputs in other accounts."
  - >-
    The example pipelines apply the first wave, wait for a person, and have a job that goes back. They last beyond an
    hour, drop no queued apply, and work with a personal token on GitLab. Copy them again.
  - The sandbox serves CloudWatch alarms, and has the control ``set_alarm``.
bugfixes:
  - A rollback restores the instances that have the change first, and names every one that still has it.
  - Taking a canary back no longer warns that it finishes a halted rollout.
  - The plan that finishes a canary shows the values that it ships.
  - The AWX survey of the rollout no longer says that a blank answer turns the rollback off.
