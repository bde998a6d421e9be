"""The benchmark: `python -m benchmarks`. docs/benchmarks.md gives the method."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Where `make` links this checkout as the collection stacksets.aws.
COLLECTIONS = ROOT / ".dev"

sys.path.append(str(COLLECTIONS))
