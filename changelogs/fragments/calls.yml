---
minor_changes:
  - "``deploy``, ``plan`` and ``apply`` read the organization once for the dry runs of all sets with the same credentials."
  - >-
    An operation's id now records the overrides that it set, so an idle task no longer reads them instance by instance.
    Release 1.0.0 takes such an operation for someone else's, and sends a NoEcho override with a fingerprint key once more.
  - >-
    An idle ``cfn_stack_set_instance`` task on a few accounts reads only those. This calls
    ``organizations:DescribeAccount``. Where that is denied, the task warns and reads the whole set.
  - A task that waits for many operations at once polls them through one list.
  - A module warns where its plan is too large for an AWX event. A rollout cuts the account lists of large waves that have no checks.
  - A module is packed as usual where Ansible lacks a private part that the collection's launcher needs.
