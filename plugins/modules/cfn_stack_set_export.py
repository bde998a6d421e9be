#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_set_export
short_description: Write the variables file and the templates of existing stack sets
version_added: 1.1.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - This module stands behind the playbook C(stacksets.aws.export), which is what most users run.
  - It reads existing stack sets and describes them in C(stacksets.yml), a variables file for the playbooks C(plan) and
    C(deploy). It writes each template into the folder C(files/). It changes nothing in AWS, and a plan made from the
    exported file shows no change.
  - The file is written to be read and edited. It names organizational units by path and accounts by name, and leaves
    out defaults. It uses exclusions in place of long lists of accounts, and C(override_rules) in place of separate
    parameter values for each account and region.
  - AWS never shows the value of a NoEcho parameter, so the file says C(use_previous_value) for it. If a template holds
    a default for such a parameter, it is written with that default masked, and the variables file does not refer to
    that template.
  - If the file cannot express something, or if AWS may have damaged some text, the task leaves that out, so that a
    deployment keeps it. It warns, and puts a comment into the file.
  - The task waits for operations that are changing a set. In check mode and with O(wait=false), it warns instead.
  - The playbook takes O(dest) from the variable C(export_dest), whose default is C(stacksets-export). It takes
    O(stack_sets) from C(export_stack_sets), O(force) from C(export_force), and O(no_log_parameters) from
    C(export_no_log_parameters).
options:
  dest:
    description: The folder to write into. It is created if it is missing, and no file in it is ever deleted.
    type: path
    required: true
  stack_sets:
    description:
      - The sets to export, by name, id or ARN. The variables file holds only these sets.
      - If this is omitted, all active sets are exported except those of Control Tower, whose names begin with
        C(AWSControlTower). An empty list is an error.
      - If a listed set does not exist, the task fails, or warns in check mode.
    type: list
    elements: str
    aliases: [name, stack_set_name]
  regions:
    description:
      - The regions whose sets to read, or V(enabled) for all that the caller's account has enabled. By default, that is
        O(region). A name that several of them have is written C(NAME@REGION).
      - In the playbook, this is C(export_regions).
    type: list
    elements: raw
    version_added: 2.0.0
  force:
    description:
      - Whether to overwrite existing files that differ from the export.
      - Without this option, such a file fails the task before anything is written. It does so in check mode too.
    type: bool
    default: false
  no_log_parameters:
    description:
      - The names of parameters to leave out as if their templates marked them NoEcho. Each entry that has one gets
        C(no_log_parameters) too. A name that no exported set has is an error.
      - The C(no_log_parameters) in a variables file that the export replaces stay hidden without this option.
    type: list
    elements: str
    version_added: 2.0.0
attributes:
  check_mode:
    support: full
    details: No file is written.
  diff_mode:
    support: full
    details: The diff leaves out lines of an existing file that may hold a secret.
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
"""

EXAMPLES = r"""
- name: Export every stack set
  stacksets.aws.cfn_stack_set_export:
    dest: organization

- name: See how one set differs from an earlier export
  stacksets.aws.cfn_stack_set_export:
    dest: organization
    stack_sets: [baseline]
    force: true
  check_mode: true
  diff: true
"""

RETURN = r"""
path:
  description: The absolute path of the variables file.
  returned: success
  type: str
files:
  description: The files of the export, relative to O(dest), whether they changed or not.
  returned: success
  type: list
  elements: str
  sample: [files/baseline.yml, stacksets.yml]
stack_sets:
  description: The names of the exported sets.
  returned: success
  type: list
  elements: str
skipped_stack_sets:
  description: The names of Control Tower's sets that were left out.
  returned: success
  type: list
  elements: str
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.export.reading import EXPORT, read_export_request
from ..module_utils._features.export.run import export_sets
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(EXPORT)

    def task() -> Result:
        request = read_export_request(module.params)
        return export_sets(module.context(), request, module.atomic_move)

    module.run(task)


if __name__ == "__main__":
    main()
