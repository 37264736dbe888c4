"""Where the build is, and what one run of a command costs."""

from __future__ import annotations

import os
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("RAFTER_BUILD", ROOT / "build")).resolve()
RAFTER = BUILD / "rafter"
ON_DOUBLES = [str(ROOT / "tests/doubles/run"), "h100-sxm", "--"]


@dataclass
class Cost:
    wall_s: float
    cpu_s: float
    peak_bytes: int  # of the largest process; Linux counts this script's own peak as a floor


def cost_of(
    command: Sequence[str | Path],
    output: str | Path = os.devnull,
    statuses: Container[int] = (0,),
    watch: Callable[[int], None] | None = None,
) -> Cost:
    """Any other exit status ends the benchmark, with what the command said. `watch` is given the
    process's ID every 10 ms."""
    words = [str(word) for word in command]
    with open(output, "wb") as out, tempfile.TemporaryFile("w+") as said:
        streams = [(os.POSIX_SPAWN_DUP2, out.fileno(), 1), (os.POSIX_SPAWN_DUP2, said.fileno(), 2)]
        start = time.perf_counter()
        pid = os.posix_spawn(words[0], words, os.environ, file_actions=streams)
        while watch and not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            watch(pid)
            time.sleep(0.01)
        _, ending, usage = os.wait4(pid, 0)
        wall_s = time.perf_counter() - start
        status = os.waitstatus_to_exitcode(ending)
        if status not in statuses:
            said.seek(0)
            sys.exit(f"{shlex.join(words)[:200]} exited with {status}\n{said.read()}")
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss)
