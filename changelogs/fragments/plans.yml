---
release_summary: >-
  A plan now shows what happens to the resources in every stack, and an approved task does nothing that its plan did not
  show. New playbooks export an organization's stack sets, plan on a pull request and apply on the merge. Playbooks,
  checksums and sandbox files of 1.0.0 keep working. No test has run on real AWS: all run against the sandbox.
major_changes:
  - >-
    A plan says what it does to the resources in each stack, in ``plan.resources``, ``plan.permissions``,
    ``plan.problems`` and ``plan.sequential_steps``. The diff begins with those resources, and the loss of a stateful one
    is a warning. This reads ``cloudformation:DescribeType``. Where that is denied, the task warns and goes on.
  - >-
    The shared options ``resource_preview``, ``protect_resources``, ``allow_destroy`` and ``preflight`` steer that
    preview, and can refuse a change that would lose a resource or would probably fail.
  - >-
    ``plan.checksum`` is now of version 2. It binds what a task will do as well as what it asks for, and it is checked
    before every write and in every wave. Checksums of version 1 still approve, with a warning.
  - >-
    The playbook ``plan`` saves a plan with a comment for its reviewer, and the playbook ``apply`` carries out exactly
    that plan. There are pipelines to copy for GitHub Actions and GitLab CI.
minor_changes:
  - >-
    The role ``rollout`` has ``rollout_rollback: previous``, ``rollout_backup`` and ``rollout_waves_cover``. Its checksum
    covers the waves and the rollback, so it has to come from a dry run of that role.
  - A task that would finish a halted rollout says so in a warning, in its diff and in ``plan.finishes_rollout``.
  - A dry run of the roles ``deploy`` and ``rollout`` ends with the summary that ``plan`` writes.
  - Progress lines give each operation's id, and a stopped task names the operations that AWS goes on with.
bugfixes:
  - An approved task no longer reverts a change that someone made after the dry run, or removes instances that were added since.
  - A rollout halts where a later wave would deploy something else than was planned.
  - A rollback no longer inherits a part of the change, and is refused where it might bring the change to more instances.
  - >-
    After Ctrl-C, a cancelled job, ``timeout:`` or the death of Ansible, a task sends no further write. For that, it
    makes its own retries, and ``retries`` in ``aws_config`` has no effect.
  - A removal by OU confirms where each account is, so one that moves while the organization is read keeps its stacks.
  - >-
    A blank list or mapping counts as omitted, unless that would lift a guard. A blank used to clear ``capabilities``,
    ``depends_on`` and the execution role's policies. Write ``[]`` to clear them.
security_fixes:
  - A module's arguments and the decrypted copy of a vaulted template leave the disk as soon as they are read.
  - The default of a NoEcho parameter is masked in the diff, however the template spells it.
  - No error quotes a mapping that has landed in the wrong option, and a failed task echoes no arguments.
