"""What the code does to the process that it runs in."""

import subprocess
import sys

from ansible_collections.stacksets.aws.plugins.module_utils._template import tree
from support.playbooks import ROOT
from support.scenes import A, self_managed

IMPORT_EVERYTHING = """
import gc, importlib, os, pathlib, signal, threading
def state():
    return gc.get_threshold(), dict(os.environ), signal.getsignal(signal.SIGINT), threading.active_count()
before = state()
paths = list(pathlib.Path("ansible_collections/stacksets/aws/plugins/module_utils").rglob("*.py"))
for path in paths:
    importlib.import_module(".".join(path.with_suffix("").parts))
print(len(paths) > 50, state() == before)
"""


def test_importing_changes_nothing_in_the_process(monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "")
    assert subprocess.check_output([sys.executable, "-c", IMPORT_EVERYTHING], cwd=ROOT / ".dev") == b"True True\n"


def test_an_idle_task_parses_its_template_once(aws):
    options = self_managed(aws, A)
    tree._tree_of.cache_clear()
    aws.is_idle(aws.stack_set, **options)
    assert tree._tree_of.cache_info().misses == 1
