"""CloudFormation's limits on a template's size."""

from __future__ import annotations

MAX_BODY_BYTES = 51_200
MAX_TEMPLATE_BYTES = 1_048_576
