---
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: 'This is the first release. It manages stack sets and their
        instances under both permission models, with check mode, diff mode, canaries,
        approved plans and secret rotation. The roles ``bootstrap``, ``deploy``, ``rollout``
        and ``report`` each have a playbook, and the playbook ``drift`` finds changes
        made by hand. ``stacksets-sandbox``, a Python package of its own, is a local
        StackSets service with a pytest fixture. No test has run on real AWS: all
        run against the sandbox.'
    fragments:
      - 1.0.0.yml
    modules:
      - description: Manage a CloudFormation stack set
        name: cfn_stack_set
        namespace: ''
      - description: Prepare an organization for service\-managed stack sets
        name: cfn_stack_set_access
        namespace: ''
      - description: Detect drift in a CloudFormation stack set, down to the property
        name: cfn_stack_set_drift
        namespace: ''
      - description: Adopt existing stacks into a CloudFormation stack set
        name: cfn_stack_set_import
        namespace: ''
      - description: Describe CloudFormation stack sets, their instances and their
          outputs
        name: cfn_stack_set_info
        namespace: ''
      - description: Manage the instances of a CloudFormation stack set
        name: cfn_stack_set_instance
        namespace: ''
      - description: Wait for or stop operations on a CloudFormation stack set
        name: cfn_stack_set_operation
        namespace: ''
      - description: Write a report of stack sets and plans, as a web page or as Markdown
        name: cfn_stack_set_report
        namespace: ''
      - description: Create the IAM roles that self\-managed stack sets need
        name: cfn_stack_set_roles
        namespace: ''
      - description: Plan the rollout of a stack set's change in waves
        name: cfn_stack_set_waves
        namespace: ''
      - description: Deploy or remove many stack sets in dependency order
        name: cfn_stack_sets
        namespace: ''
    objects:
      role:
        - description: Prepare an account or an organization for stack sets
          name: bootstrap
          namespace: null
        - description: Deploy or remove many stack sets in dependency order
          name: deploy
          namespace: null
        - description: Write a report of stack sets and plans
          name: report
          namespace: null
        - description: Roll a change of a stack set out in waves
          name: rollout
          namespace: null
    plugins:
      filter:
        - description: Split the ID of a stack set or of its instances
          name: parse_id
          namespace: null
    release_date: '2026-12-25'
  1.1.0:
    changes:
      bugfixes:
        - A blank list or mapping counts as omitted, unless that would lift a guard.
          A blank used to clear ``capabilities``, ``depends_on`` and the execution
          role's policies. Write ``[]`` to clear them.
        - A canary that runs just after the set's first instances were created no
          longer reaches all of them where AWS's lists lag.
        - A denied ``HeadBucket`` still gives the bucket's region, STS is regional
          with every botocore, ``AWS_SECURITY_TOKEN`` is read, and a concurrent modification
          in Organizations or IAM is tried again.
        - A dry run of ``cfn_stack_set_instance`` for a self-managed set that does not
          exist yet no longer approves a stack in the management account that it
          did not list.
        - A dry run of ``cfn_stack_set_instance`` names each region in which the removal
          ends an OU target that AWS does not list.
        - A failed override is still retried after drift detection has run.
        - A large template that is unchanged needs no ``template_bucket``.
        - A playbook fails where one of its settings refers to an undefined variable.
          It used to take that setting for omitted.
        - 'A removal with a filter and ``regions: all`` no longer ends an OU target
          that AWS does not list, where the filter spares some of its accounts.'
        - A removal by OU confirms where each account is, so one that moves while
          the organization is read keeps its stacks.
        - A removal that runs just after a failed creation no longer overlooks that
          instance where AWS's list of instances lags.
        - A rollback no longer inherits a part of the change, and is refused where
          it might bring the change to more instances. It creates no missing stack
          with a part of the change, and is planned only after the operations under
          way have ended.
        - A rollout halts where a later wave would deploy something else than was
          planned.
        - A task fails where AWS resets the parameters that a call has to leave out,
          and names the values to restore.
        - A task that has to plan again midway, or is run again, creates its instances
          through the OUs that it had planned, and so adds no other target. An account
          is no longer reached through a wider OU only because the same task targets
          that OU in another region.
        - A task that gives only tags, a description, roles or capabilities now retries
          its failed update.
        - A task that runs just after a failed creation was retried no longer creates
          the instance once more where AWS's list of instances lags.
        - A value that AWS trims counts as unchanged, and a parameter whose default
          is empty is sent.
        - A value that breaks a constraint of the template is refused before any write,
          in overrides and kept values too.
        - After Ctrl-C, a cancelled job, ``timeout:`` or the death of Ansible, a task
          sends no further write. For that, it makes its own retries, and ``retries``
          in ``aws_config`` has no effect.
        - An account that is active again gets the updates that it missed, and the
          report shows whether it is suspended now.
        - An approved task no longer reverts a change that someone made after the
          dry run, or removes instances that were added since.
        - In a survey's text, numbers and dates stay as they were typed. An unquoted
          date no longer crashes a task on ansible-core 2.16.
        - Progress lines no longer count a cancelled instance as done.
        - The name of an account or an OU may hold a comma.
        - The schedule in the AWX kit answers its survey, and docs/iam.md has a complete
          confined policy.
        - '``s3://bucket/key?versionId=V`` deploys version V, where it used to deploy
          the latest one. A misspelt pin is refused.'
      major_changes:
        - A plan says what it does to the resources in each stack, in ``plan.resources``,
          ``plan.permissions``, ``plan.problems`` and ``plan.sequential_steps``. The
          diff begins with those resources, and the loss of a stateful one is a warning.
          This reads ``cloudformation:DescribeType``. Where that is denied, the task
          warns and goes on.
        - The playbook ``export`` writes the stack sets that an account already has
          as a variables file with its templates. ``plan`` on that file shows no change.
        - The playbook ``plan`` saves a plan with a comment for its reviewer, and
          the playbook ``apply`` carries out exactly that plan. There are pipelines
          to copy for GitHub Actions and GitLab CI.
        - The shared options ``resource_preview``, ``protect_resources``, ``allow_destroy``
          and ``preflight`` steer that preview, and can refuse a change that would
          lose a resource or would probably fail.
        - '``plan.checksum`` is now of version 2. It binds what a task will do as
          well as what it asks for, and it is checked before every write and in every
          wave. Checksums of version 1 still approve, with a warning.'
      minor_changes:
        - A dry run of the roles ``deploy`` and ``rollout`` ends with the summary
          that ``plan`` writes.
        - A failure's message has one block for each cause, with the names of the
          accounts.
        - A module is packed as usual where Ansible lacks a private part that the
          collection's launcher needs.
        - A module warns where its plan is too large for an AWX event. A rollout cuts
          the account lists of large waves that have no checks.
        - A task that waits for many operations at once polls them through one list.
        - A task that would finish a halted rollout says so in a warning, in its diff
          and in ``plan.finishes_rollout``.
        - An idle ``cfn_stack_set_instance`` task on a few accounts reads only those.
          This calls ``organizations:DescribeAccount``. Where that is denied, the
          task warns and reads the whole set.
        - An operation's id now records the overrides that it set, so an idle task
          no longer reads them instance by instance. Release 1.0.0 takes such an operation
          for someone else's, and sends a NoEcho override with a fingerprint key once
          more.
        - Options have limits of depth and size, which docs/input.md lists. Python
          before 3.10 gets a message with the cure.
        - Progress lines give each operation's id, and a stopped task names the operations
          that AWS goes on with.
        - 'The role ``rollout`` has ``rollout_rollback: previous``, ``rollout_backup``
          and ``rollout_waves_cover``. Its checksum covers the waves and the rollback,
          so it has to come from a dry run of that role.'
        - The sandbox serves ``DescribeType``, and has five new switches and the fault
          ``concurrent_modification``. It enforces a parameter's constraints and the
          region in a template's URL, and its drift detection overwrites ``LastOperationId``.
        - The shared option ``detach_unreachable`` detaches a suspended or INOPERABLE
          instance that a task removes, and ``acknowledge_auto_deployment`` silences
          the warning about accounts that join later.
        - There are warnings for an instance that a task passes over, a value that
          YAML may have changed, an override with no value to keep, and a new ``Default``
          that does not take effect.
        - '``cfn_stack_set_import`` moves stacks between sets with their overrides,
          through ``from_stack_set``, ``accounts``, ``regions`` and ``journal_path``.
          A rerun finishes a move that was cut short.'
        - '``deploy``, ``plan`` and ``apply`` read the organization once for the dry
          runs of all sets with the same credentials.'
        - '``override_rules`` layers parameter overrides by OU, account, tag and region.
          The diff names the rule behind a value.'
        - '``parameters_file`` reads a mapping, the AWS CLI''s lists or CodePipeline''s
          configuration, and keeps each value as it was written. ``parameters_file_body``
          takes the same as text.'
        - '``parameters``, ``parameter_overrides`` and ``tags`` take the AWS CLI''s
          lists, and ``accounts_url`` takes a JSON array or a table with a header
          row.'
        - '``unverified_parameters`` also lists the parameters of SSM types, and those
          with dynamic references.'
      release_summary: 'A plan now shows what happens to the resources in every stack,
        and an approved task does nothing that its plan did not show. New playbooks
        export an organization''s stack sets, plan on a pull request and apply on
        the merge. Playbooks, checksums and sandbox files of 1.0.0 keep working. No
        test has run on real AWS: all run against the sandbox.'
      security_fixes:
        - A copy of a NoEcho default is masked in the diff also where the old template
          begins with a byte-order mark that AWS gives back as a question mark.
        - A module's arguments and the decrypted copy of a vaulted template leave
          the disk as soon as they are read.
        - No error quotes a mapping that has landed in the wrong option, and a failed
          task echoes no arguments.
        - The default of a NoEcho parameter is masked in the diff, however the template
          spells it.
    fragments:
      - calls.yml
      - input.yml
      - organization.yml
      - plans.yml
      - reads.yml
    modules:
      - description: Write the variables file and the templates of existing stack
          sets
        name: cfn_stack_set_export
        namespace: ''
      - description: Apply a saved plan of many stack sets, and nothing else
        name: cfn_stack_sets_apply
        namespace: ''
      - description: Save the plan of many stack sets, for review and for a later
          apply
        name: cfn_stack_sets_plan
        namespace: ''
    plugins:
      inventory:
        - description: The accounts of an AWS organization, grouped by OU and by stack
            set
          name: accounts
          namespace: null
      lookup:
        - description: Read outputs of a stack that a stack set has deployed
          name: stack_output
          namespace: null
    release_date: '2026-12-29'
