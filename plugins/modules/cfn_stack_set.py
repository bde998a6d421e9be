#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from ..module_utils._input.foreign_options import ON_STACK_SET
from ..module_utils._input.spec import STACK_SET
from ..module_utils._input.wanted import wanted_stack_set
from ..module_utils._module import Result, StackSetsModule
from ..module_utils._run.converge import converge


def main() -> None:
    module = StackSetsModule(STACK_SET, ON_STACK_SET)

    def task() -> Result:
        wanted = wanted_stack_set(module.params)
        return converge(module.context(), wanted)

    module.run(task)


if __name__ == "__main__":
    main()
