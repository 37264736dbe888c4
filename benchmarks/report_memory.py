#!/usr/bin/env python3
"""Measures the peak resident memory of `rafter report` on a table of 100,000 made-up kernels.

    benchmarks/report_memory.py [KERNELS]

Every kernel has a name of its own, a verdict and advice, and the report is written in each format.
"""

import csv
import random
import sys
import tempfile
from pathlib import Path

from measuring import RAFTER, cost_of
from synthetic_run import kernel_of

MOST_BYTES_PER_KERNEL = 1500
FORMATS = ["table", "csv", "json", "md", "html", "svg"]


def write_table(path: Path, kernels: int) -> None:
    shapes = random.Random(1)
    with path.open("w", newline="") as out:
        table = csv.writer(out)
        table.writerow(["kernel", "seconds", "flops", "bytes", "precision"])
        for index in range(kernels):
            kernel = kernel_of(index, shapes, None)
            [(precision, ops)] = kernel["known"]["ops"].items()
            dram_bytes = kernel["known"]["bytes"]["dram"]
            table.writerow([kernel["name"], kernel["seconds"]["value"], ops, dram_bytes, precision])


def measure(table: Path, form: str, kernels: int) -> bool:
    report = table.with_name(f"report.{form}")
    cost = cost_of([RAFTER, "report", table, "--gpu", "h100-sxm", "--format", form, "-o", report])
    if form == "csv":
        with report.open() as lines:
            if sum(1 for _ in lines) != kernels + 1:
                sys.exit("the report lacks kernels")
    holds = cost.peak_bytes < MOST_BYTES_PER_KERNEL * kernels
    print(
        f"{form:<8}{cost.peak_bytes / 1e6:>5.0f} MB{cost.cpu_s:>9.1f} s"
        f"  {'ok' if holds else 'MISSED'}",
        flush=True,
    )
    return holds


def main() -> int:
    kernels = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    print(f"{'Format':<8}{'Memory':>8}{'CPU time':>11}")
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "kernels.csv"
        write_table(table, kernels)
        results = [measure(table, form, kernels) for form in FORMATS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
