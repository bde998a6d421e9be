from __future__ import annotations

from ..plugin_utils._pull_request import PullRequestAction


class ActionModule(PullRequestAction):
    pass
