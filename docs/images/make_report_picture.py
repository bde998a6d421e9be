"""Makes report.png: the sandbox's built-in organization with the set `baseline`, after a failure and some drift.

Run it with .venv/bin/python. It needs Chromium; the picture is set in Inter where that font is installed.
"""

import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parents[1] / folder) for folder in (".dev", "tests")]

from stacksets_sandbox import ManualClock, World  # noqa: E402
from support.browser import MISSING, chromium, find_chromium  # noqa: E402
from support.harness import Harness  # noqa: E402
from support.reports import deploy_with_trouble, report  # noqa: E402


def main() -> None:
    if not find_chromium():
        sys.exit(MISSING)
    aws = Harness(World(clock=ManualClock()))
    deploy_with_trouble(aws, description="An audit log group for every account", auto_deployment={"enabled": True})
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder, "report.html")
        report(aws, path)
        page = browser.new_page(viewport={"width": 1000, "height": 600}, device_scale_factor=1.5)
        page.goto(path.as_uri())
        page.screenshot(path=HERE / "report.png", full_page=True)


if __name__ == "__main__":
    main()
