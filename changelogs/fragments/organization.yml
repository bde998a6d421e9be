---
major_changes:
  - >-
    The playbook ``export`` writes the stack sets that an account already has as a variables file with its templates.
    ``plan`` on that file shows no change.
minor_changes:
  - "``override_rules`` layers parameter overrides by OU, account, tag and region. The diff names the rule behind a value."
  - >-
    ``parameters_file`` reads a mapping, the AWS CLI's lists or CodePipeline's configuration, and keeps each value as it
    was written. ``parameters_file_body`` takes the same as text.
  - >-
    The shared option ``detach_unreachable`` detaches a suspended or INOPERABLE instance that a task removes, and
    ``acknowledge_auto_deployment`` silences the warning about accounts that join later.
  - >-
    ``cfn_stack_set_import`` moves stacks between sets with their overrides, through ``from_stack_set``, ``accounts``,
    ``regions`` and ``journal_path``. A rerun finishes a move that was cut short.
bugfixes:
  - A playbook fails where one of its settings refers to an undefined variable. It used to take that setting for omitted.
  - A dry run of ``cfn_stack_set_instance`` names each region in which the removal ends an OU target that AWS does not list.
