# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: stack_output
short_description: Read outputs of a stack that a stack set has deployed
version_added: 1.1.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - This lookup returns outputs of one instance of a stack set, as text. An instance is the set's stack in one account
    and region. The lookup only reads AWS.
  - A stack's outputs can be read only from inside its account. For any account but the caller's own, you therefore need
    O(outputs_role_name).
  - If the instance is not up to date with its set, the lookup warns and returns the outputs that the stack has now.
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.connection.plugins
options:
  _terms:
    description: The names of the outputs, as separate arguments or as a list. The stack is read once for all of them.
    type: list
    elements: str
    required: true
  stack_set:
    description: The stack set's name, id or ARN.
    type: str
    required: true
    aliases: [stack_set_name]
  account:
    description:
      - The id or the name of the account that holds the stack. To resolve a name, the lookup has to list the
        organization's accounts.
      - You can omit this if the other options already select a single instance.
    type: raw
  stack_region:
    description:
      - The region of the stack. It can differ from O(region), which is the region that holds the set itself.
      - You can omit this if the other options already select a single instance.
    type: str
  outputs_role_name:
    description:
      - The name of an IAM role in the stack's account. The caller must be allowed to assume it, and the role must be
        allowed to describe the stack.
    type: str
  member_role_name:
    description: The default of O(outputs_role_name), so that the lookup takes the same options as the modules.
    type: str
    version_added: 2.0.0
notes:
  - Ansible runs a lookup again at each use of a variable that holds it. To read once, store the result with
    M(ansible.builtin.set_fact).
  - AWS does not mask outputs, and neither does this lookup. Give C(no_log) to a task that uses a secret one.
seealso:
  - module: stacksets.aws.cfn_stack_set_info
    description: Reads the outputs of many instances at once.
  - plugin: stacksets.aws.accounts
    plugin_type: inventory
"""

EXAMPLES = r"""
- name: Show the log group of one account
  ansible.builtin.debug:
    msg: >-
      {{ lookup('stacksets.aws.stack_output', 'AuditLogName', stack_set='baseline', account='prod-web',
                stack_region='eu-west-1', outputs_role_name='OrganizationAccountAccessRole') }}

- name: Read a list of outputs once, with options that several lookups share
  vars:
    keys: [AuditLogName]
    where:
      region: us-east-1
      stack_set: baseline
      account: "555555555555"
      stack_region: eu-west-1
      outputs_role_name: OrganizationAccountAccessRole
  ansible.builtin.set_fact:
    outputs: "{{ dict(keys | zip(query('stacksets.aws.stack_output', keys, **where))) }}"
"""

RETURN = r"""
_raw:
  description: The value of each output, in the order of the keys. Nothing in it is run as Jinja.
  type: list
  elements: str
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._features.stack_output.run import STACK_OUTPUT, look_up_outputs, read_question
from ..module_utils._options.prepare import validated
from ..plugin_utils._in_process import PLUGIN_CONNECTION, connect, failing_with
from ..plugin_utils._text import inert, plain


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[str]:
        arguments = plain(kwargs)
        with failing_with(AnsibleLookupError, arguments):
            options = validated(arguments, {**PLUGIN_CONNECTION, **STACK_OUTPUT})
            question = read_question(plain(terms), options)
            _connection, context = connect(options)
            return list(map(inert, look_up_outputs(context, question)))
