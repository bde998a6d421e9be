---
major_changes:
  - >-
    With ``member_role_name``, a failure names its root cause from the stack's events, in the message and in
    ``failures[].root_cause``, and the preview is exact for an instance that is behind.
  - >-
    ``cfn_stack_set_repair`` and the playbook ``repair`` finish failed rollbacks, bring back INOPERABLE instances and undo
    drift. ``bootstrap_reader_role_name`` puts a role to read with into every member account.
breaking_changes:
  - >-
    In the sandbox, a stack whose creation fails is deleted, as on AWS. For a rolled-back one, set the switch
    ``failed_creation`` to ``rolled_back``.
minor_changes:
  - The sandbox's member stacks have statuses, events, failed rollbacks and drift-aware change sets.
bugfixes:
  - A resource that was only cancelled is no longer named as the one that failed.
  - The advice for an INOPERABLE or suspended instance works in a variables file.
