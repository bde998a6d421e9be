#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_set_access
short_description: Prepare an organization for service-managed stack sets
version_added: 1.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - Activates trusted access between StackSets and AWS Organizations, waits until it shows, and registers delegated
    administrators. It never deactivates trusted access.
  - Changes need the management account's credentials. With a delegated administrator's, the task succeeds where nothing
    differs. O(call_as) is not needed for that.
options:
  name:
    description: Taken as by every module of the collection, and not used. Access holds for all stack sets.
    type: str
    aliases: [stack_set_name]
  delegated_administrators:
    description:
      - Accounts, by id or name, that may manage service-managed stack sets. AWS allows five.
      - Each can deploy anything to every member account.
    type: list
    elements: raw
  purge_delegated_administrators:
    description:
      - Deregister those that O(delegated_administrators) does not list.
      - An empty list is then an error. To deregister all, give O(delegated_administrators=none).
    type: bool
    default: false
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
seealso:
  - module: stacksets.aws.cfn_stack_set_roles
"""

EXAMPLES = r"""
- name: Activate trusted access
  stacksets.aws.cfn_stack_set_access:

- name: Let exactly two accounts manage stack sets
  stacksets.aws.cfn_stack_set_access:
    delegated_administrators: [audit, "444444444444"]
    purge_delegated_administrators: true
"""

RETURN = r"""
plan:
  description: What differed.
  returned: always
  type: dict
  contains:
    activate:
      description: Whether trusted access was off.
      type: bool
    to_register:
      description: Accounts that become delegated administrators.
      type: list
      elements: str
    to_deregister:
      description: Accounts that cease to be.
      type: list
      elements: str
management_account:
  description: The organization's management account.
  returned: always
  type: str
trusted_access:
  description: Whether trusted access is activated afterwards. With O(wait=false) it may not show yet.
  returned: success
  type: bool
delegated_administrators:
  description: The ids of all delegated administrators for StackSets afterwards.
  returned: success
  type: list
  elements: str
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.bootstrap.access import ACCESS, ensure_access
from ..module_utils._module import StackSetsModule


def main() -> None:
    module = StackSetsModule(ACCESS)
    module.run(lambda: ensure_access(module.params, module.context))


if __name__ == "__main__":
    main()
