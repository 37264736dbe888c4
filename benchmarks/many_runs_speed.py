#!/usr/bin/env python3
"""Times `rafter report` on 30, 300 and 3,000 bench runs, and checks that it grows linearly.

    benchmarks/many_runs_speed.py [RUNS...]

The runs are those of fleet_speed.py: full ones, each of another card. A run may take at most twice
the processor time that it took among fewer.
"""

import sys
import tempfile
from pathlib import Path

from fleet_speed import write_fleet
from measuring import RAFTER, cost_of

FORMATS = ["table", "csv", "json", "md", "html", "svg"]
MOST_GROWTH = 2


def measure(runs: list[Path], form: str) -> tuple[float, int]:
    """Returns processor seconds and peak bytes."""
    cost = cost_of([RAFTER, "report", *runs, "--format", form])
    return cost.cpu_s, cost.peak_bytes


def main() -> int:
    counts = sorted(map(int, sys.argv[1:])) or [30, 300, 3000]
    is_linear = True
    with tempfile.TemporaryDirectory() as scratch:
        write_fleet(Path(scratch), counts[-1])
        runs = sorted(Path(scratch).iterdir())
        print(f"{'Format':<8}{'Runs':>6}{'CPU':>10}{'A run':>10}{'Memory':>10}")
        for form in FORMATS:
            least_s = float("inf")
            for count in counts:
                seconds, peak_bytes = measure(runs[:count], form)
                holds = seconds / count <= MOST_GROWTH * least_s
                least_s = min(least_s, seconds / count)
                is_linear &= holds
                print(
                    f"{form:<8}{count:>6,}{seconds:>8.2f} s{1e3 * seconds / count:>7.1f} ms"
                    f"{peak_bytes / 1e6:>7.0f} MB  {'ok' if holds else 'MISSED'}",
                    flush=True,
                )
    return 0 if is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
