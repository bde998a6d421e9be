"""CloudFormation's limits on templates."""

from __future__ import annotations

MAX_BODY_BYTES = 51_200
MAX_TEMPLATE_BYTES = 1_048_576
MAX_URL_LENGTH = 5120
