# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: check_variables
short_description: Check a variables file of the collection's playbooks without showing it
version_added: 2.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - The playbooks of this collection run this lookup before they load the file that C(stacksets_vars_file) names. You
    need it only to check such a file in a playbook of your own.
  - It finds syntax errors, and variables that look like those of the playbooks but would have no effect. It runs none
    of the file's Jinja, and quotes no value.
options:
  _terms:
    description: The path of the file, which may be encrypted with Ansible Vault. A blank stands for no file.
    type: list
    elements: str
    required: true
  deploys:
    description: Whether the file is for the playbook C(plan), C(apply) or C(deploy), and not for C(rollout).
    type: bool
    default: false
  lists_sets:
    description:
      - Whether to return C(stack_sets), with the C(name), C(region) and C(call_as) of each entry. The Jinja in these
        values is run, so the file has to be loaded by then.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Show what is wrong with the variables file
  ansible.builtin.debug:
    msg: "{{ lookup('stacksets.aws.check_variables', 'stacksets.yml', deploys=true).problems }}"
"""

RETURN = r"""
_raw:
  description:
    - A mapping for each file. Its C(problems) are sentences that say what to mend, and its C(no_log_parameters) has
      that option of each entry, by the name of the set.
  type: list
  elements: dict
"""

import re
from typing import Any

from ansible.plugins.lookup import LookupBase

from ..module_utils._model.errors import StackSetError
from ..module_utils._options.variables_file import listed_sets, load_variables, no_log_names
from ..plugin_utils._files import read_variables_file
from ..plugin_utils._text import evaluated, inert, plain
from ..plugin_utils._variables import idle_variables, misspelt_settings


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[dict[str, Any]]:
        self.set_options(direct=kwargs)
        return [inert(self._checked(path.strip(), list(variables or ()))) for path in plain(terms)]

    def _checked(self, path: str, other_names: list[str]) -> dict[str, Any]:
        at_fault, sets = f"stacksets_vars_file {path!r}", []
        try:
            # A mapping that has landed here may hold a secret, and so is not quoted.
            if re.search("[{].*:|\n", path):
                raise StackSetError("stacksets_vars_file holds a mapping or several lines. Give the path of one file.")
            text = read_variables_file(self._loader, path, at_fault) if path else ""
            given = load_variables(text, at_fault)
            if self.get_option("lists_sets"):
                sets = listed_sets(given, lambda value: evaluated(self._templar, value, at_fault))
        except StackSetError as error:
            return {"problems": [error.message], "no_log_parameters": {}, "stack_sets": []}
        problems = [
            *(f"{at_fault}: {problem}" for problem in idle_variables(given, text, self.get_option("deploys"))),
            *misspelt_settings((name for name in other_names if name not in given), text),
        ]
        return {"problems": problems, "no_log_parameters": no_log_names(given), "stack_sets": sets}
