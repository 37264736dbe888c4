#!/usr/bin/env python3
"""Times how long a report of 5,000 kernels takes to open in headless Chromium.

The time runs from the start of navigation until the page has run its script and been laid out.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import RAFTER
from synthetic_run import run_of

KERNELS = 5000
MOST_S = 1.0
STOPWATCH = """<script>addEventListener("load", () => {
  document.body.getBoundingClientRect();
  document.documentElement.innerHTML = `opened in ${performance.now()} ms`;
});</script>"""


def opening_s(page: Path) -> float:
    browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={page.parent}/browser"]
    shown = subprocess.run(
        [*browser, "--dump-dom", page.as_uri()], capture_output=True, text=True, check=True
    )
    found = re.search(r"opened in ([0-9.]+) ms", shown.stdout)
    if not found:
        raise RuntimeError("the page did not finish loading")
    return float(found[1]) / 1e3


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        run, page = Path(folder) / "run.json", Path(folder) / "report.html"
        run.write_text(json.dumps(run_of(KERNELS, 0)))
        subprocess.run([RAFTER, "report", run, "-o", page], check=True)
        page.write_text(page.read_text() + STOPWATCH)
        seconds = statistics.median(opening_s(page) for _ in range(5))
    print("pass " if seconds < MOST_S else "MISS ", f"{KERNELS:,} kernels open in {seconds:.2f} s")
    return 0 if seconds < MOST_S else 1


if __name__ == "__main__":
    sys.exit(main())
