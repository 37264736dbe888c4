#!/usr/bin/env python3
"""Measures the whole of `rafter report` on a torch.profiler trace, plain and compressed.

    benchmarks/trace_speed.py [TRACE.json[.gz]]             against Python's json.load
    benchmarks/trace_speed.py [TRACE.json[.gz]] --large GB  on its events, repeated to that size

With no trace it makes one up, in which no two operators of a step are alike: the worst case for
memory. rafter gets no temporary folder.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import RAFTER, cost_of

MOST_SHARE_OF_PYTHON = 0.5
MOST_BYTES = 60e6  # for a trace of up to 35 MB, and in proportion beyond
LARGE_MOST_S_PER_GB = 30
LARGE_MOST_BYTES_PER_GB = 0.5e9
REPEATS = 7
LAYERS = 200

TIME_JSON_LOAD = """import json, sys, time
start = time.process_time()
kept = json.load(open(sys.argv[1]))
print(time.process_time() - start)"""

HEAD = """{"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "NVIDIA H100 80GB HBM3",
  "totalGlobalMem": 85018279936, "computeMajor": 9, "computeMinor": 0, "numSms": 132}],
  "baseTimeNanoseconds": 1750000000000000000, "traceEvents": ["""


def event(category: str, name: str, start_us: int, length_us: float, arguments: str) -> str:
    place = '"pid": 0, "tid": 7' if category == "kernel" else '"pid": 4000, "tid": 4000'
    return (
        f'\n  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", {place},\n'
        f'    "ts": {start_us}.125, "dur": {length_us:.3f},\n'
        f'    "args": {{\n      "External id": {start_us}, {arguments}\n    }}\n  }},'
    )


def layer(index: int, start_us: int) -> str:
    """As in eager training: four operators and two flow events for each kernel."""
    size = 1024 + 64 * index
    inputs = (
        '"Input type": ["c10::BFloat16", "c10::BFloat16"], "Concrete Inputs": ["", ""], '
        f'"Input Dims": [[512, 1024], [1024, {size}]], "Input Strides": [[1024, 1], [1, 1024]]'
    )
    link = f'"correlation": {start_us}'
    launch = f'"device": 0, "stream": 7, {link}, "grid": [{size // 64}, 4, 1], "block": [384, 1, 1]'
    flow = f'"id": {start_us}, "pid": 0, "tid": 7, "ts": {start_us}, "cat": "ac2g", "name": "ac2g"'
    return (
        event("cpu_op", "aten::linear", start_us, 40, inputs)
        + event("cpu_op", "aten::t", start_us + 1, 2, inputs)
        + event("cpu_op", "aten::matmul", start_us + 5, 30, inputs)
        + event("cpu_op", "aten::mm", start_us + 6, 20, inputs)
        + event("cuda_runtime", "cudaLaunchKernel", start_us + 10, 5, link)
        + event("kernel", "sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n", start_us + 20, 45.5, launch)
        + f'\n  {{"ph": "s", {flow}}},\n  {{"ph": "f", {flow}}},'
    )


def make_trace(path: Path, wanted_bytes: float) -> None:
    with path.open("w") as out:
        written, step = out.write(HEAD), 0
        while written < wanted_bytes:
            start_us = 4_000_000_000 + step * 50 * (LAYERS + 1)
            name = f"ProfilerStep#{step}"
            text = event("user_annotation", name, start_us, 50 * LAYERS + 40, '"Ev Idx": 0')
            text += "".join(layer(i, start_us + 1 + 50 * i) for i in range(LAYERS))
            written += out.write(text)
            step += 1
        out.write('\n  {"name": "process_name", "ph": "M", "pid": 4000, "tid": 0}\n]}\n')


def repeat_trace(given: Path, path: Path, wanted_bytes: float) -> None:
    """Each copy of the events follows the last, with its own steps and correlations."""
    with gzip.open(given, "rt") if given.suffix == ".gz" else given.open() as source:
        text = source.read()
    start = text.index("[", text.index('"traceEvents"'))
    end = json.JSONDecoder(object_hook=lambda _: None).raw_decode(text, start)[1]
    keys = r'("ts": ?|"correlation": ?|"Sequence number": ?|ProfilerStep#)'
    parts = re.split(keys + r"(\d+)", text[start + 1 : end - 1])
    kinds, numbers = parts[1::3], [int(number) for number in parts[2::3]]
    spans = {}
    for kind in set(kinds):
        own = [number for other, number in zip(kinds, numbers) if other == kind]
        spans[kind] = max(own) - min(own) + 1
    with path.open("w") as out:
        out.write(text[: start + 1])
        for copy in range(round(wanted_bytes / len(text))):
            parts[2::3] = [str(n + copy * spans[kind]) for kind, n in zip(kinds, numbers)]
            out.write(("," if copy else "") + "".join(parts))
        out.write(text[end - 1 :])


def both_forms(given: Path, folder: Path) -> list[Path]:
    is_packed = given.suffix == ".gz"
    other = folder / ("other.json" if is_packed else "other.json.gz")
    if is_packed:
        with gzip.open(given) as source, other.open("wb") as plain:
            shutil.copyfileobj(source, plain)
    else:
        with given.open("rb") as text, gzip.open(other, "wb", compresslevel=3) as packed:
            shutil.copyfileobj(text, packed)
    return [other, given] if is_packed else [given, other]


def python_cpu_s(plain: Path, folder: Path) -> float:
    cost_of([sys.executable, "-c", TIME_JSON_LOAD, plain], output=folder / "python")
    return float((folder / "python").read_text())


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("trace", nargs="?", type=Path)
    parser.add_argument("--large", type=float, metavar="GB")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["TMPDIR"] = str(folder / "missing")
        given = folder / "trace.json"
        if not options.trace:
            make_trace(given, 1e9 * (options.large or 0.035))
        elif options.large:
            repeat_trace(options.trace, given, 1e9 * options.large)
        else:
            given = options.trace
        forms = both_forms(given, folder)
        size = forms[0].stat().st_size
        repeats = 1 if options.large else REPEATS
        if options.large:
            most_s = LARGE_MOST_S_PER_GB * size / 1e9
            most_bytes = LARGE_MOST_BYTES_PER_GB * size / 1e9
        else:
            python_s = min(python_cpu_s(forms[0], folder) for _ in range(repeats))
            print(f"json.load: {python_s:.3f} CPU s")
            most_s, most_bytes = MOST_SHARE_OF_PYTHON * python_s, MOST_BYTES * max(1, size / 35e6)
        print(
            f"{size / 1e6:.0f} MB of text, in at most {most_s:.3f} s and {most_bytes / 1e6:.0f} MB"
        )
        is_met = True
        for form, path in zip(["plain", "gzip"], forms):
            costs = [cost_of([RAFTER, "report", path]) for _ in range(repeats)]
            cpu_s, peak_bytes = min(c.cpu_s for c in costs), max(c.peak_bytes for c in costs)
            print(f"{form}: {cpu_s:.3f} CPU s, {peak_bytes / 1e6:.0f} MB")
            is_met &= cpu_s <= most_s and peak_bytes <= most_bytes
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
