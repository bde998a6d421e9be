# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  stack_sets:
    description:
      - The stack sets, written as for M(stacksets.aws.cfn_stack_sets). This is required unless O(error) is given.
    type: list
    elements: dict
  state:
    description: V(absent) removes every listed set. With V(present), each entry's own C(state) decides.
    type: str
    choices: [present, absent]
    default: present
  purge_instances:
    description: Whether removing a set also removes its instances. The C(max_deletions) of its entry still applies.
    type: bool
    default: false
  max_parallel:
    description: The largest number of sets to work on at the same time.
    type: int
    default: 20
  outputs_role_name:
    description:
      - The name of the IAM role to assume in order to read a stack's output in any account but the caller's own.
    type: str
  files_dir:
    description:
      - A folder on the controller in which to look first for templates and parameter files. Its C(files) subfolder is
        searched before the folder itself.
    type: path
  revision:
    description: A name for the version of the files that the task runs on, such as a commit. It goes into its files.
    type: str
    version_added: 2.0.0
  error:
    description:
      - A message about a failure that happened before this task. The task writes it into its files, and then fails with
        it.
    type: str
"""
