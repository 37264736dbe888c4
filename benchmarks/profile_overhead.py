#!/usr/bin/env python3
"""Measures what `rafter profile` costs the host, against the doubles. Needs tools/test's build.

    benchmarks/profile_overhead.py [LAUNCHES]

The CPU time is that of the profiled run, rafter's own process included, less that of the same
program alone. It includes the work of CUPTI's double, and so is an upper bound on rafter's own. It
says nothing of the real CUPTI's cost.
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

from measuring import BUILD, ON_DOUBLES, RAFTER, cost_of

MOST_CPU_S_PER_LAUNCH = 2e-6
MOST_BYTES = 200e6


def peak_bytes_of(pid: int) -> int:
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def launches_in(run: Path) -> int:
    return sum(kernel["launches"] for kernel in json.loads(run.read_text())["kernels"])


def main() -> int:
    launches = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    program = [str(BUILD / "tests/program/gpu_program"), "many", str(launches)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder  # cached roofs would add their kernels to the run
        run = Path(folder) / "run.json"
        alone = cost_of([*ON_DOUBLES, *program])
        rafters_bytes = [0]
        profiled = cost_of(
            [*ON_DOUBLES, RAFTER, "profile", "--no-bench", "-o", run, *program],
            watch=lambda pid: rafters_bytes.append(peak_bytes_of(pid)),
        )
        reported = launches_in(run)

    cpu_s = (profiled.cpu_s - alone.cpu_s) / launches
    both_bytes = profiled.peak_bytes + max(rafters_bytes)
    checks = [
        (reported == launches, f"{reported:,} of {launches:,} launches reported"),
        (cpu_s < MOST_CPU_S_PER_LAUNCH, f"{1e6 * cpu_s:.2f} us of CPU time per launch"),
        (both_bytes < MOST_BYTES, f"{both_bytes / 1e6:.0f} MB in the program and rafter together"),
    ]
    for holds, figure in checks:
        print("pass " if holds else "MISS ", figure)
    return 0 if all(holds for holds, _ in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
