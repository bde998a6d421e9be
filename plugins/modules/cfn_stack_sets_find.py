#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_sets_find
short_description: Find CloudFormation stack sets in several regions
version_added: 2.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - This module stands behind the playbook C(stacksets.aws.drift), which is what most users run.
  - It says in which region each set lives. It only reads.
options:
  stack_sets:
    description: The sets to find. By default, all are. One that is named here is returned even if it does not exist.
    type: list
    elements: str
    aliases: [name, stack_set_name]
  regions:
    description:
      - The regions whose sets to read, or V(enabled) for all that the caller's account has enabled. By default, that is
        O(region). A name that several of them have is written C(NAME@REGION).
    type: list
    elements: raw
  listed_sets:
    description: The entries of a variables file. Each is read in its own region, whatever O(regions) says.
    type: list
    elements: dict
    suboptions:
      name: {description: The set's name., type: str, required: true}
      region: {description: Its region. By default that is O(region)., type: str}
      call_as: {description: Its own O(call_as)., type: str, choices: [SELF, DELEGATED_ADMIN]}
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
attributes:
  check_mode:
    support: full
  diff_mode:
    support: N/A
    details: The module changes nothing.
"""

EXAMPLES = r"""
- name: Find the sets of two regions
  stacksets.aws.cfn_stack_sets_find:
    regions: [us-east-1, eu-west-1]
  register: found
"""

RETURN = r"""
stack_sets:
  description: The C(name), C(region) and C(call_as) of each set. Its C(key) is the name, or C(NAME@REGION).
  returned: success
  type: list
  elements: dict
regions:
  description: The regions that were read.
  returned: success
  type: list
  elements: str
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.drift.sets import FIND, find, read_find
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(FIND)

    def task() -> Result:
        search = read_find(module.params)
        return find(module.context(), search)

    module.run(task)


if __name__ == "__main__":
    main()
