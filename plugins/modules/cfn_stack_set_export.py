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
  - Reads stack sets, and writes C(stacksets.yml), a variables file for the playbooks C(plan) and C(deploy), with each
    template under C(files/). It changes nothing in AWS, and a plan of that file shows no change.
  - The file gives OUs by path and accounts by name, has exclusions in place of long lists and rules in place of the
    overrides of each instance, and leaves defaults out.
  - NoEcho values are written as C(use_previous_value). A template that holds the default of a NoEcho parameter is
    written with that masked, and the variables file does not name it.
  - What the file cannot express, and text that AWS may have damaged, gets a warning and a comment.
  - It waits for operations that are changing a set, except in check mode and with O(wait=false), where it warns.
  - The playbook C(stacksets.aws.export) runs this module with the variables C(export_dest) (by default
    C(stacksets-export)), C(export_stack_sets) and C(export_force).
options:
  dest:
    description: The folder to write into, which is made if it is missing. No file in it is ever deleted.
    type: path
    required: true
  stack_sets:
    description:
      - The sets to export, by name, id or ARN. The variables file holds these alone.
      - Where this is left out, all active sets are exported but Control Tower's, whose names begin with
        C(AWSControlTower). An empty list is an error.
      - One that does not exist is an error, and in check mode a warning.
    type: list
    elements: str
    aliases: [name, stack_set_name]
  force:
    description:
      - Whether to overwrite files that differ from the export.
      - Without it, such a file fails the task before any is written, in check mode too.
    type: bool
    default: false
attributes:
  check_mode:
    support: full
    details: No file is written.
  diff_mode:
    support: full
    details: Lines of an existing file are withheld where they may hold a secret.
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
from ..module_utils._features.export.options import EXPORT, read_export_request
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
