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
        - A dry run of ``cfn_stack_set_instance`` for a self-managed set that does
          not exist yet no longer approves a stack in the management account that
          it did not list.
        - A dry run of ``cfn_stack_set_instance`` names each region in which the removal
          ends an OU target that AWS does not list.
        - A failed override is still retried after drift detection has run.
        - A large template that is unchanged needs no ``template_bucket``.
        - A playbook fails where one of its settings refers to an undefined variable.
          It used to take that setting for omitted.
        - A removal by OU confirms where each account is, so one that moves while
          the organization is read keeps its stacks.
        - A removal that runs just after a failed creation no longer overlooks that
          instance where AWS's list of instances lags.
        - 'A removal with a filter and ``regions: all`` no longer ends an OU target
          that AWS does not list, where the filter spares some of its accounts.'
        - A rollback no longer inherits a part of the change, and is refused where
          it might bring the change to more instances. It creates no missing stack
          with a part of the change, and is planned only after the operations under
          way have ended.
        - A rollout halts where a later wave would deploy something else than was
          planned.
        - A task fails where AWS resets the parameters that a call has to leave out,
          and names the values to restore.
        - A task that gives only tags, a description, roles or capabilities now retries
          its failed update.
        - A task that has to plan again midway, or is run again, creates its instances
          through the OUs that it had planned, and so adds no other target. An account
          is no longer reached through a wider OU only because the same task targets
          that OU in another region.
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
        - Options have limits of depth and size, which the manual lists. Python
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
  2.0.0:
    changes:
      breaking_changes:
        - 'A ``plan.json`` now has ``version: 2``, and a checksum that covers old
          overrides begins with ``v3-``. Those of 1.1 still apply. Upgrade the job
          that applies no later than the job that plans.'
        - A bare checksum may be void where someone else has done a part of its work.
          Use the playbooks ``plan`` and ``apply``, or give ``stacksets_plans`` as
          ``deploy_approved_checksums``, since a saved plan still holds then.
        - A blank ``deploy_require_approval`` or ``rollout_require_approval`` is an
          error. Give ``yes`` or ``no``.
        - 'A changed NoEcho value is deployed without ``no_echo_fingerprint_key``.
          The first run updates such a set once. To avoid that, set ``update_no_echo:
          on_create``.'
        - A checksum that begins with ``v1-`` is refused, because it let work through
          that nobody had seen. Make a new dry run, and approve that one.
        - A move fails at its end where it could not restore an override. Set the
          overrides that it names.
        - A relative path given to a playbook that runs by name, such as ``rollout_backup``,
          starts at the current folder. Before you upgrade, copy any backup out of
          the ``playbooks`` folder of the installed collection.
        - 'A rollback to ``previous`` also restores the description and the overrides
          that its waves changed, and no failing account stops it. To keep the overrides,
          give the old template and parameters in ``rollout_rollback``. Such a backup
          has ``version: 2``.'
        - A task fails where ``module_defaults`` give credentials, a profile, a region
          or an endpoint only for amazon.aws's group. Give them for ``group/stacksets.aws.aws``
          too.
        - 'A task without waves that would finish a halted rollout is refused. Give
          it the waves, or ``waves: none`` to finish the rollout at once. That also
          goes for a canary that release 1.1 made under ``expected_plan``.'
        - 'A value in the syntax of Customizations for Control Tower, such as ``$[alfred_ssm_/org/owner]``,
          is an error. Use the lookup that the error shows, or ``{value: ...}`` for
          that very text.'
        - A value that YAML may have changed, such as an unquoted ``012345670123``,
          ``0755``, ``12:30``, ``NO`` or a time, is an error. So is a list for a String
          parameter, and a boolean for one that has neither ``AllowedValues`` nor
          a boolean default. Put the value in quotes.
        - A variable that looks like one of the playbooks' own and would have no effect
          is an error. Write it as the error shows, or rename it.
        - An approval is void if its dry run came before the template that declares
          its overrides. Deploy the template first, or give the template and the overrides
          in one task.
        - An approval is void where someone else has changed the overrides that the
          task would write. It used to write over them. Make a new dry run, which
          shows what would be replaced.
        - In the sandbox, a stack whose creation fails is deleted, as on AWS. For
          a rolled-back one, set the switch ``failed_creation`` to ``rolled_back``.
        - Keeping a hidden value, or leaving a NoEcho value blank, fails where there
          is none to keep. Give the value, or leave the parameter out to get the template's
          default.
        - On a service-managed set, an ``administration_role_arn`` or ``execution_role_name``
          that AWS would not use is an error. Leave the option out.
        - The export leaves a template, value, tag or description that AWS may have
          damaged out of its entry. Compare it with your own copy, and add it.
        - The playbooks ``plan``, ``apply``, ``deploy``, ``drift`` and ``export``
          print their outcome as plain lines, and fail in a last task whose message
          only points to those. A program that read the failed task's JSON should
          read ``plan.json``, ``result.json`` or ``stacksets_results``.
        - 'The tags in a CodePipeline ``parameters_file`` are read, and count as the
          option ``tags``. To keep the set''s other tags, list them too or set ``purge_tags:
          false``.'
        - The template of an execution role, and a text that AWS shows with question
          marks, are sent once where no earlier task has recorded them. Expect one
          update of such a set.
        - 'Where no NoEcho value has 16 characters or more, a task on an existing
          set or instance fails. Add ``no_echo_fingerprint_key``, ``update_no_echo:
          on_create`` or ``force_update``.'
        - 'While instances are behind, the guard refuses an update by a task that
          gives neither template nor parameters. Finish or take back the earlier update
          first, or set ``allow_destroy: [''*'']``.'
        - '``allow_destroy: [Child]`` now allows only the deletion of the nested stack,
          stack set or module ``Child``. It used to accept any change of it too, and
          so let a later deletion through. Where you gave it for a change, remove
          it. If the task then refuses, give the names that it shows: ``Child/Name``
          for a loss, or ``Child/*`` for a template that cannot be read.'
        - '``cfn_stack_set_waves`` returns ``rollback.override`` only with ``rollback_when:
          now``, because the one that it returned beforehand could spread a change.
          After a failure, first pass ``rollback.memory``, which is now a mapping,
          to such a task. The role ``rollout`` does that by itself.'
        - '``fail_on_drift`` fails where the detection did not check a stack. Deploy
          to that instance again, or set ``ignore_failed_instances``.'
        - '``max_deletions: 0`` also refuses to remove an OU target. Raise it for
          the run that is to remove one.'
        - '``plan_fail_on_changes`` also fails where an instance is behind, inoperable
          or drifted. To fail only on changes, leave it out, and read ``changed``
          in ``plan.json``.'
        - '``previous`` is refused where the old template repeats a hidden value and
          the change replaces it, since the backup would show that value. Give the
          old template in ``rollout_rollback``.'
        - '``protect_resources: stateful`` protects more types, such as certificate
          authorities, graphs, brokers, EKS clusters and GuardDuty detectors. To lose
          such a resource on purpose, name it in ``allow_destroy``.'
        - '``protect_resources`` defaults to the new level ``updates``, which refuses
          an update that would or might lose a stateful resource. Name a resource
          that may go in ``allow_destroy``, or set ``protect_resources: none``. The
          guard reads an instance''s overrides where they matter, which takes a call
          for each. Allow the caller ``cloudformation:DescribeType``, ``DescribeStackInstance``
          and, under managed execution, ``StopStackSetOperation``.'
        - '``purge_instances`` fails where the organization cannot be read. Allow
          the Organizations reads, or leave the option out.'
        - '``result.json`` has ``version: 2``, and keeps every key of version 1. Accept
          that number where you check it.'
      bugfixes:
        - A new plan removes the result files of the plan before it.
        - A resource that was only cancelled is no longer named as the one that failed.
        - A rollback restores the instances that have the change first, and names
          every one that still has it.
        - A shortened list in a pull request's comment goes on below without repeating
          itself, and says where the rest is.
        - An apply that has written nothing says "Nothing was applied", and one that
          a time-out has ended no longer says so.
        - An error in a JSON ``parameters_file`` names the line of a comment, or the
          key that does not belong.
        - An ordinary parameter whose value is ``****`` is exported as it is, and
          can be changed.
        - Taking a canary back no longer warns that it finishes a halted rollout.
        - The AWX survey of the rollout no longer says that a blank answer turns the
          rollback off.
        - The advice for an INOPERABLE or suspended instance works in a variables
          file.
        - The export's policy has ``organizations:ListDelegatedAdministrators``, which
          its warning needs.
        - The plan that finishes a canary shows the values that it ships.
        - The resource preview finds the replacements that AWS documents outside a
          schema's lists, such as that of a DynamoDB table whose key changes its type,
          or of an OpenSearch domain with a new engine version.
        - The resource preview no longer doubts an RDS instance that gets another
          backup period or Multi-AZ, a whole stack that uses one of AWS's own transforms,
          the log group of a changed serverless function, or the CDK's metadata.
        - The resource preview no longer promises a snapshot of a type that has none.
        - '``drift`` and ``report`` cover each set of their variables file in its
          own region.'
      major_changes:
        - One variables file holds sets of several regions, with one name in two too.
          ``export_regions``, ``drift_regions``, ``report_regions`` and the inventory's
          ``regions`` and ``vars_file`` say whose sets to read.
        - With ``member_role_name``, a failure names its root cause from the stack's
          events, in the message and in ``failures[].root_cause``, and the preview
          is exact for an instance that is behind.
        - '``cfn_stack_set_repair`` and the playbook ``repair`` finish failed rollbacks,
          bring back INOPERABLE instances and undo drift. ``bootstrap_reader_role_name``
          puts a role to read with into every member account.'
        - '``cfn_stack_set``, and so every entry of ``plan``, ``apply`` and ``deploy``,
          takes ``waves``, with the gates ``wave_pause`` and ``wave_alarms``, and
          ``through_wave``, ``rollback`` and ``rollback_backup``. ``apply_through_wave``
          applies a plan up to a wave, and ``apply_rollback`` takes it back.'
        - '``regions: enabled`` deploys to each account''s enabled regions, and ``exclude_regions``
          leaves some out. ``bootstrap_account_management`` turns on the trusted access
          that this needs.'
        - '``stacksets-sandbox probe`` finds, in two test accounts, how AWS answers
          the sandbox''s open questions. It writes a page for a bug report, and a
          file that ``--switches`` loads.'
      minor_changes:
        - A move takes one stack at a time until one has arrived.
        - A plan and a result name the instances that are uncovered, behind, inoperable
          or drifted, and say when they were made, by whom and from which ``stacksets_revision``.
          ``apply_record`` keeps the files of every apply.
        - A plan has a problem where a listed opt-in region is not enabled. That needs
          ``account:ListRegions``.
        - A plan's headline says where ``account_tags`` match no account.
        - Each refusal of ``protect_resources`` gives the cure for its own cause.
        - Many idle sets in one task take less memory.
        - The example pipelines apply the first wave, wait for a person, and have
          a job that goes back. They last beyond an hour, drop no queued apply, and
          work with a personal token on GitLab. Copy them again.
        - The export and the report take ``no_log_parameters``.
        - The manual is shorter and ordered by job, and the IAM policies are files
          in docs/iam.
        - The report shows a plan as the comment of ``plan`` does, with what is lost
          and what widens access. Given a ``plan.json``, it also shows the values
          and the template's diff. Its page can be filtered by set.
        - The resource preview reads the templates of nested stacks from S3, and lists
          their resources as ``Child/Name``. A stack set in a template is judged by
          what changes in it. Add ``s3:GetObject`` on those templates to the policy
          for a plan, as docs/iam/plan.json shows.
        - The sandbox serves CloudWatch alarms, and has the control ``set_alarm``.
        - The sandbox serves ``account:ListRegions``, and has the control ``set_region``.
        - The sandbox's member stacks have statuses, events, failed rollbacks and
          drift-aware change sets.
        - '``apply_plan_file`` may name the plan''s folder.'
        - '``export`` writes ``purge_instances: true`` and ``max_deletions: 0``, so
          that a deleted target leads to a refusal that shows what would go. Add both
          to a file that you have exported before.'
        - '``member_role_name`` names the role for alarms and stack outputs in other
          accounts.'
        - '``parameters_file`` reads a deployment file of Git sync, and lines of ``NAME=VALUE``.'
        - '``plan.permissions`` has the keys ``widens`` and ``instances``, and also
          lists access that needs no policy, such as an Identity Center assignment.
          A lost ``Deny`` or boundary comes first there and in a pull request''s comment.'
      release_summary: 'The defaults are safe without the manual: an update that may
        lose data is refused, and a changed secret is deployed. One road leads from
        a pull request through waves to production, and back. A failure names its
        root cause, and stuck or drifted instances can be mended. docs/upgrading.md
        has the steps from 1.1 on one page. No test has run on real AWS: all run against
        the sandbox.'
      security_fixes:
        - One item of a NoEcho list, or one value in NoEcho JSON, is masked where
          AWS quotes it.
        - The old value of a parameter in ``no_log_parameters`` no longer shows where
          that is renamed or misspelt.
        - The playbooks ``drift`` and ``report`` hide the ``no_log_parameters`` of
          the variables file.
        - The playbooks no longer print the variables file under ``-v``.
        - Where a resource takes a NoEcho value that the task was not given, only
          the ordinary words of its failure are shown.
    fragments:
      - 2.0.0.yml
      - member-accounts.yml
      - preview.yml
      - regions.yml
      - safe-defaults.yml
      - saved-plans.yml
      - waves.yml
    modules:
      - description: Mend the stuck, inoperable and drifted instances of a CloudFormation
          stack set
        name: cfn_stack_set_repair
        namespace: ''
      - description: Find CloudFormation stack sets in several regions
        name: cfn_stack_sets_find
        namespace: ''
      - description: Print the outcome of a task as plain lines, and fail if that
          task did
        name: show
        namespace: ''
    plugins:
      lookup:
        - description: Check a variables file of the collection's playbooks without
            showing it
          name: check_variables
          namespace: null
    release_date: '2026-12-31'
