"""`python -m scripts.reference [--check]`, in the collection's root."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from .pages import pages


def main(root: Path, argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.reference", description="Write docs/reference/.")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail where a page is stale")
    check = parser.parse_args(argv).check

    folder = root / "docs" / "reference"
    wanted = pages(root)
    present = {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.md")}
    stale = sorted(name for name in wanted.keys() | present.keys() if wanted.get(name) != present.get(name))
    if check and stale:
        print(f"Stale in docs/reference/: {', '.join(stale)}. Run `make docs`, and commit.", file=sys.stderr)
        return 1

    folder.mkdir(parents=True, exist_ok=True)
    for name in stale:
        if name in wanted:
            (folder / name).write_text(wanted[name], encoding="utf-8")
        else:
            (folder / name).unlink()
    print(f"docs/reference/ has {len(wanted)} pages; {len(stale)} changed.")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path.cwd(), sys.argv[1:]))
