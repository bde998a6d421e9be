---
# Most types are raw because a survey sends text and blanks. The module checks each value.
argument_specs:
  main:
    short_description: Deploy or remove many stack sets in dependency order
    version_added: 1.0.0
    author: stacksets.aws contributors (!UNKNOWN)
    description:
      - This role plans every listed stack set, and then deploys them in the order of their dependencies. Sets that do
        not depend on each other are deployed at the same time.
      - It registers the result of M(stacksets.aws.cfn_stack_sets) as C(deploy_result). It also publishes
        C(stacksets_plans), C(stacksets_checksums) and C(stacksets_results) with M(ansible.builtin.set_stats), which AWX
        passes to later jobs.
    options:
      deploy_stack_sets:
        description:
          - A list with one entry for each set, or that list as YAML or JSON text.
          - An entry has the options of M(stacksets.aws.cfn_stack_set). It may also have C(after), which names the sets
            that must be deployed before it.
        type: raw
        required: true
      deploy_state:
        description: V(present) deploys the sets, and V(absent) removes them in reverse order.
        type: str
        default: present
      deploy_purge_instances:
        description: Whether removing a set also deletes its stacks.
        type: raw
        default: false
      deploy_max_parallel:
        description: The largest number of sets to work on at the same time.
        type: raw
        default: 20
      deploy_outputs_role_name:
        description: The name of the IAM role to assume in order to read a stack's output in another account.
        type: str
        default: ""
      deploy_files_dir:
        description: A folder to search first for templates and parameter files.
        type: str
        default: ""
      deploy_require_approval:
        description: Whether to refuse a real run unless it is given the checksums that a run in check mode returned.
        type: raw
        default: false
      deploy_approved_checksums:
        description:
          - The checksums that a run in check mode returned, as a mapping by set name or as text. The role then does
            nothing that those plans did not show.
          - With O(deploy_require_approval), the default is C(stacksets_checksums), as an earlier AWX job published it.
        type: raw
