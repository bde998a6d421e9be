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
  - This module stands behind the role C(stacksets.aws.bootstrap), which is what most users run.
  - A service-managed stack set deploys through AWS Organizations, which must first trust StackSets. AWS calls that
    trusted access. The module activates it and waits until AWS reports it as active. It never deactivates it.
  - It also registers delegated administrators, which are member accounts that may manage service-managed sets.
  - Any change needs credentials of the organization's management account. With those of a delegated administrator, the
    task succeeds if there is nothing to change, and it does not need O(call_as) for that.
options:
  name:
    description:
      - This option is accepted so that C(module_defaults) can set it, and is ignored. Trusted access applies to all
        stack sets.
    type: str
    aliases: [stack_set_name]
  delegated_administrators:
    description:
      - The accounts to register as delegated administrators, by id or name. AWS allows five.
      - Each of them can deploy anything to every member account.
    type: list
    elements: raw
  purge_delegated_administrators:
    description:
      - Whether to deregister the delegated administrators that O(delegated_administrators) does not list.
      - An empty list is then an error. To deregister all of them, give O(delegated_administrators=none).
    type: bool
    default: false
  account_management:
    description:
      - Whether to turn on trusted access for AWS Account Management too, which C(regions=enabled) needs in order to ask
        member accounts. V(false) leaves it as it is.
    type: bool
    default: false
    version_added: 2.0.0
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
  description: What the task changed, or what it would change in check mode.
  returned: always
  type: dict
  contains:
    activate:
      description: Whether trusted access had to be activated.
      type: bool
    to_register:
      description: The accounts that become delegated administrators.
      type: list
      elements: str
    to_deregister:
      description: The accounts that stop being delegated administrators.
      type: list
      elements: str
region:
  description: The region that the task has called.
  returned: always
  type: str
  version_added: 2.0.0
call_as:
  description: The C(call_as) with which these credentials manage service-managed sets.
  returned: always
  type: str
  version_added: 2.0.0
management_account:
  description: The organization's management account.
  returned: always
  type: str
trusted_access:
  description: Whether trusted access is active after the task. With O(wait=false), AWS may not report it as active yet.
  returned: success
  type: bool
delegated_administrators:
  description: The ids of all delegated administrators for StackSets after the task.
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
