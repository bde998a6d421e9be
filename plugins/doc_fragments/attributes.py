# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    # Each module gives `support` for check_mode and diff_mode itself.
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: The module can run in check mode, where it changes nothing and predicts the result.
  diff_mode:
    description: In diff mode, the module shows what changes or would change.
  action_group:
    description: Use C(group/stacksets.aws.aws) in C(module_defaults) to set defaults for this module.
    support: full
    membership:
      - stacksets.aws.aws
  async:
    description: The module can run with the C(async) keyword. Such a task shows no progress lines.
    support: full
"""
