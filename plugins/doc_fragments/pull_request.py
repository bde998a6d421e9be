# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  stack_sets:
    description: The sets, as in M(stacksets.aws.cfn_stack_sets). It is required unless O(error) is given.
    type: list
    elements: dict
  state:
    description: V(absent) removes every set. With V(present), an entry's own C(state) counts.
    type: str
    choices: [present, absent]
    default: present
  purge_instances:
    description: Lets a set that is removed take its instances with it.
    type: bool
    default: false
  max_parallel:
    description: The most sets to work on at once.
    type: int
    default: 20
  outputs_role_name:
    description: The role to assume where an output is read in another account than the caller's.
    type: str
  files_dir:
    description: A folder on the controller to search first for templates, in its C(files) subfolder and then in itself.
    type: path
  error:
    description: A message to leave in the files, with which the task then fails. It reports a failure before this task.
    type: str
"""
