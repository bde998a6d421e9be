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
