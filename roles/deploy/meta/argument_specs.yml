---
# Most types are raw because a survey sends text and blanks. The module checks each value.
argument_specs:
  main:
    short_description: Deploy or remove many stack sets in dependency order
    version_added: 1.0.0
    author: stacksets.aws contributors (!UNKNOWN)
    description:
      - Plans every set, and then runs those that do not depend on each other at the same time.
      - Publishes C(stacksets_plans), C(stacksets_checksums) and C(stacksets_results) with M(ansible.builtin.set_stats),
        and registers the result of M(stacksets.aws.cfn_stack_sets) as C(deploy_result).
    options:
      deploy_stack_sets:
        description: A list of M(stacksets.aws.cfn_stack_set) options, each with an optional C(after). Or YAML or JSON text.
        type: raw
        required: true
      deploy_state:
        description: V(present), or V(absent) to remove the sets in reverse order.
        type: str
        default: present
      deploy_purge_instances:
        description: Whether a set that is removed takes its instances with it.
        type: raw
        default: false
      deploy_max_parallel:
        description: The most sets to work on at once.
        type: raw
        default: 20
      deploy_outputs_role_name:
        description: The role to assume where an output is read in another account.
        type: str
        default: ""
      deploy_files_dir:
        description: A folder to search first for templates and parameter files.
        type: str
        default: ""
      deploy_require_approval:
        description: Whether to refuse a real run without approved checksums.
        type: raw
        default: false
      deploy_approved_checksums:
        description:
          - The checksums of a dry run by set name, or the same as text.
          - With O(deploy_require_approval), the default is the artifact C(stacksets_checksums).
        type: raw
