"""Writes to tasks.json how long the play's tasks took, whether any changed something, and its largest result."""

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "task_time"

    _began = 0.0
    _ended = 0.0
    _largest = 0

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self._began = self._began or time.monotonic()

    def v2_runner_on_ok(self, result: Any) -> None:
        self._ended = time.monotonic()
        # ansible-core 2.19 made this attribute public.
        returned = result.result if hasattr(result, "result") else result._result
        self._largest = max(self._largest, len(json.dumps(dict(returned), default=str)))

    def v2_playbook_on_stats(self, stats: Any) -> None:
        summary = {"seconds": self._ended - self._began, "changed": bool(stats.changed), "bytes": self._largest}
        Path("tasks.json").write_text(json.dumps(summary), encoding="utf-8")
