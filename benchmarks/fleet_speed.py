#!/usr/bin/env python3
"""Times `rafter fleet` on 10,000 run files, and checks whom it accuses.

    benchmarks/fleet_speed.py [FILES]

Each file is a full bench run, with its counters and samples: one made over the doubles, which
tools/test builds, with another card's name and noise. They go to TMPDIR (0.8 GB), and are read from
the page cache. The last case fails every card, which makes the most output.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from measuring import ON_DOUBLES, RAFTER, cost_of

MOST_S = 30
MOST_BYTES = 500e6
SLOW_EVERY = 400


def bench_run() -> Any:
    with tempfile.TemporaryDirectory() as cache:
        bench = subprocess.run(
            [*ON_DOUBLES, str(RAFTER), "bench", "--unhurried", "--format", "json"],
            env={**os.environ, "XDG_CACHE_HOME": cache},
            stdout=subprocess.PIPE,
            check=True,
        )
    return json.loads(bench.stdout)


def write_fleet(folder: Path, files: int) -> set[str]:
    """Returns the serials of the slow cards."""
    run = bench_run()
    chance = random.Random(1)
    rates = [(m["rate"], m["rate"]["value"]) for m in run["measurements"] if "value" in m["rate"]]
    slow = set()
    for number in range(files):
        host, serial = f"node{number // 8}", f"{number:013}"
        run["devices"][0].update(host=host, index=number % 8, serial=serial, uuid=f"GPU-{serial}")
        speed = chance.gauss(1, 0.015)
        if number % SLOW_EVERY == 5:
            speed = 0.8
            slow.add(serial)
        for rate, value in rates:
            rate["value"] = float(f"{value * speed * chance.gauss(1, 0.005):.15g}")
        (folder / f"{host}-{number % 8}.json").write_text(json.dumps(run))
    return slow


def measure(runs: Path, output: Path, options: list[str]) -> bool:
    cost = cost_of([RAFTER, "fleet", runs, "-o", output, *options], statuses=(1,))
    holds = cost.wall_s < MOST_S and cost.peak_bytes < MOST_BYTES
    print(
        f"{' '.join([output.name, *options]):<30}{cost.wall_s:>7.1f} s"
        f"{cost.cpu_s:>7.1f} s{cost.peak_bytes / 1e6:>7.0f} MB"
        f"  {'ok' if holds else 'MISSED'}",
        flush=True,
    )
    return holds


def main() -> int:
    files = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    with tempfile.TemporaryDirectory() as scratch:
        runs, report = Path(scratch) / "runs", Path(scratch) / "fleet.json"
        runs.mkdir()
        slow = write_fleet(runs, files)
        print(f"{files:,} files of {next(runs.iterdir()).stat().st_size / 1e3:.0f} kB")
        print(f"{'Output':<30}{'Wall':>9}{'CPU':>9}{'Memory':>10}")
        results = [
            measure(runs, report, []),
            measure(runs, report.with_suffix(".prom"), []),
            measure(runs, report.with_suffix(".html"), ["--expect", "h200-sxm"]),
        ]
        cards = json.loads(report.read_text())["cards"]
    if len(cards) != files or {c["serial"] for c in cards if c["verdict"] != "pass"} != slow:
        sys.exit("rafter accused the wrong cards")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
