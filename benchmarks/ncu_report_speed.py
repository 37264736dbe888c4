#!/usr/bin/env python3
"""Times `rafter report` against `ncu --import --csv` on Nsight Compute's reports. Needs ncu.

    benchmarks/ncu_report_speed.py REPORT...

Both are whole commands, in processor time, and the best of three counts. The last row is the
largest report with its blocks repeated to 100 MB, which is written to TMPDIR and deleted after.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from measuring import RAFTER, cost_of

LEAST_SPEEDUP = 10
MOST_BYTES = 50e6
LONG_BYTES = 100e6
REPEATS = 3


def write_long(report: Path, path: Path) -> None:
    data = report.read_bytes()
    first_block = 8 + int.from_bytes(data[4:8], "little")
    with path.open("wb") as out:
        written = out.write(data)
        while written < LONG_BYTES:
            written += out.write(data[first_block:])


def measure(ncu: str, report: Path) -> bool:
    costs = [cost_of([RAFTER, "report", report, "--format", "csv"]) for _ in range(REPEATS)]
    rafter_s = min(cost.cpu_s for cost in costs)
    peak_bytes = max(cost.peak_bytes for cost in costs)
    ncu_s = min(cost_of([ncu, "--import", report, "--csv"]).cpu_s for _ in range(REPEATS))
    holds = ncu_s >= LEAST_SPEEDUP * rafter_s and peak_bytes < MOST_BYTES
    print(
        f"{report.stem[:32]:<32}{report.stat().st_size / 1e6:>7.1f} MB{rafter_s:>8.3f} s"
        f"{ncu_s:>8.3f} s{ncu_s / rafter_s:>7.0f}x{peak_bytes / 1e6:>6.0f} MB"
        f"  {'ok' if holds else 'MISSED'}",
        flush=True,
    )
    return holds


def main() -> int:
    reports = [Path(name) for name in sys.argv[1:]]
    ncu = shutil.which("ncu")
    if not reports or not ncu:
        sys.exit(__doc__)
    print(f"{'Report':<32}{'Size':>10}{'rafter':>10}{'ncu':>10}{'Ratio':>8}{'Memory':>9}")
    with tempfile.TemporaryDirectory() as folder:
        long = Path(folder) / "repeated.ncu-rep"
        write_long(max(reports, key=lambda report: report.stat().st_size), long)
        results = [measure(ncu, report) for report in [*reports, long]]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
