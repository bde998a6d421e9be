"""CloudFormation's limits on templates and on its lists."""

from __future__ import annotations

MAX_BODY_BYTES = 51_200
MAX_TEMPLATE_BYTES = 1_048_576
MAX_URL_LENGTH = 5120

# A page of operations or of results holds this many at most.
PAGE_SIZE = 100
# For this long after an operation's end, a list has to prove that it has caught up.
LAG_SECONDS = 120
# A create may rightly leave no trace in the list of instances, so a missing trace is waited for only this long.
UNSEEN_CREATE_SECONDS = 10
