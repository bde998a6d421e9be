"""Puts the history of a git repository of templates through the preview. docs/benchmarks.md gives the method."""

import sys
from pathlib import Path

# Where `make` links this checkout as the collection stacksets.aws.
sys.path.append(str(Path(__file__).resolve().parents[2] / ".dev"))
