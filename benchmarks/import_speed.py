#!/usr/bin/env python3
"""Times `rafter report` against pandas.read_csv on large Nsight Compute exports. Needs pandas.

    benchmarks/import_speed.py [MEGABYTES]

It writes each form at a tenth of the size and in full (500 MB), to TMPDIR, and deletes it after.
Both read from the page cache, and the best of three counts. rafter's time is that of the whole
command, and its totals are checked; pandas' is that of the one call, which leaves grouped digits as
text.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measuring import RAFTER, cost_of

MOST_BYTES = 200e6
MOST_GROWTH = 12  # in time, for ten times the input
KERNELS = 200
REPEATS = 3

LAUNCH_TITLES = (
    '"ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream",'
    '"Block Size","Grid Size","Device","CC"'
)
METRIC_TITLES = '"Section Name","Metric Name","Metric Unit","Metric Value"'
ROOFLINE_METRICS = [
    ("gpu__time_duration.sum", "ns"),
    ("dram__bytes_read.sum", "byte"),
    ("dram__bytes_write.sum", "byte"),
    ("lts__t_bytes.sum", "byte"),
    *[
        (f"smsp__sass_thread_inst_executed_op_{width}{op}_pred_on.sum", "inst")
        for width in "dfh"
        for op in ("add", "mul", "fma")
    ],
    ("sm__ops_path_tensor_src_bf16_dst_fp32.sum", ""),
]
FULL_SET = ROOFLINE_METRICS + [(f"l1tex__other_{i}.avg", "%") for i in range(1000)]
PANDAS = (
    "import pandas, sys, time; start = time.perf_counter(); pandas.read_csv(sys.argv[1]); "
    "print(time.perf_counter() - start)"
)

Metrics = list[tuple[str, str]]


@dataclass
class Form:
    name: str
    metrics: Metrics
    header: Callable[[Metrics], str]
    rows: Callable[[Metrics, list[str]], list[str]]  # of a launch, without the cells that name it


def long_header(_metrics: Metrics) -> str:
    return f"{LAUNCH_TITLES},{METRIC_TITLES}\n"


def long_rows(metrics: Metrics, values: list[str]) -> list[str]:
    return [
        f',"Command line profiler metrics","{name}","{unit}","{value}"\n'
        for (name, unit), value in zip(metrics, values, strict=True)
    ]


def raw_header(metrics: Metrics) -> str:
    names = "".join(f',"{name}"' for name, _ in metrics)
    units = "".join(f',"{unit}"' for _, unit in metrics)
    return LAUNCH_TITLES + names + "\n" + ",".join(['""'] * 11) + units + "\n"


def raw_rows(_metrics: Metrics, values: list[str]) -> list[str]:
    return ["".join(f',"{value}"' for value in values) + "\n"]


FORMS = [
    Form("long, 14 metrics", ROOFLINE_METRICS, long_header, long_rows),
    Form("raw, 14 metrics", ROOFLINE_METRICS, raw_header, raw_rows),
    Form("raw, 1,014 metrics", FULL_SET, raw_header, raw_rows),
]


def write_export(form: Form, path: Path, size_bytes: float) -> tuple[int, float]:
    """Returns the number of launches, and their seconds."""
    chance = random.Random(1)
    samples = []
    for _ in range(997):
        time_ns = chance.randrange(2_000, 2_000_000)
        values = [f"{time_ns:,}"] + [
            f"{chance.uniform(0, 100):.2f}" if unit == "%" else f"{chance.randrange(10**8):,}"
            for _, unit in form.metrics[1:]
        ]
        samples.append((time_ns, ["", *form.rows(form.metrics, values)]))
    launches = total_ns = 0
    with path.open("w") as out:
        written = out.write(form.header(form.metrics))
        while written < size_bytes:
            time_ns, rows = samples[launches % len(samples)]
            launch = (
                f'"{launches}","4242","train","127.0.0.1",'
                f'"void layer<{launches % KERNELS}, float>(const float *, float *, int)",'
                '"1","7","(256, 1, 1)","(4096, 1, 1)","0","9.0"'
            )
            written += out.write(launch.join(rows))
            launches += 1
            total_ns += time_ns
    return launches, total_ns * 1e-9


def time_rafter(path: Path, launches: int, seconds: float) -> tuple[float, int]:
    """Returns the best wall time, and the peak resident bytes."""
    report = path.with_suffix(".json")
    command = [str(RAFTER), "report", str(path), "--gpu", "h100-sxm", "-o", str(report)]
    costs = [cost_of(command) for _ in range(REPEATS)]
    kernels = {row["kernel"]: row for row in json.loads(report.read_text())["kernels"]}.values()
    found_s = sum(row["seconds"] for row in kernels)
    if sum(row["launches"] for row in kernels) != launches or abs(found_s / seconds - 1) > 1e-6:
        sys.exit("rafter's totals are wrong")
    return min(cost.wall_s for cost in costs), max(cost.peak_bytes for cost in costs)


def time_pandas(path: Path) -> float:
    command = [sys.executable, "-W", "ignore", "-c", PANDAS, str(path)]
    runs = (subprocess.run(command, check=True, stdout=subprocess.PIPE) for _ in range(REPEATS))
    return min(float(run.stdout) for run in runs)


def measure(form: Form, path: Path, size_bytes: float) -> bool:
    tenth_s, _ = time_rafter(path, *write_export(form, path, size_bytes / 10))
    launches, seconds = write_export(form, path, size_bytes)
    rafter_s, peak_bytes = time_rafter(path, launches, seconds)
    pandas_s = time_pandas(path)
    holds = rafter_s < pandas_s and peak_bytes < MOST_BYTES and rafter_s <= MOST_GROWTH * tenth_s
    print(
        f"{form.name:<19}{launches:>10,}{rafter_s:>8.2f} s{pandas_s:>8.2f} s"
        f"{peak_bytes / 1e6:>7.0f} MB{rafter_s / tenth_s:>9.1f}x  {'ok' if holds else 'MISSED'}",
        flush=True,
    )
    return holds


def main() -> int:
    size_bytes = 1e6 * (float(sys.argv[1]) if len(sys.argv) > 1 else 500)
    print(
        f"{'Form':<19}{'Launches':>10}{'rafter':>10}{'pandas':>10}{'Memory':>10}{'10x input':>10}"
    )
    with tempfile.TemporaryDirectory() as folder:
        results = [measure(form, Path(folder) / "export.csv", size_bytes) for form in FORMS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
