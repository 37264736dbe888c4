#!/usr/bin/env python3
"""Small programs whose work is known, for `rafter profile` to be run on.

Usage: workloads.py NAME. Prints what it did as JSON. Exits 77 without the package that it
needs, or without a GPU.
"""

import argparse
import ctypes
import importlib
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

Row = dict[str, Any]

REPEATS = 20
GRAPH_WARM_UPS = 3
SAXPY_ELEMENTS = 1 << 26
# An even number of tiles of 128, 192, 256 or 320. Other tiles and clusters pad it a little.
MATMUL_SIDE = 7680
# One kernel and grid may serve both, and then only its arguments tell the work apart.
MATMUL_DEPTHS = (4096, 2048)
BLOCK_THREADS = 256
SAXPY_FACTOR = 0.5
SAXPY_SOURCE = """
extern "C" __global__ void saxpy(float a, const float *x, float *y)
{
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = a * x[i] + y[i];
}
"""


def skip(reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(77)


def require(package: str) -> Any:
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError as error:
        skip(str(error))


def require_torch() -> Any:
    torch = require("torch")
    if not torch.cuda.is_available():
        skip("PyTorch sees no CUDA device")
    return torch


def saxpy_work(launches: int) -> Row:
    return {"path": "fp32:vector", "known_ops": 2 * SAXPY_ELEMENTS * launches}


def checked_saxpy_work(y_on_host: Any) -> Row:
    """x and y began as ones. A replay that did not restore y would have added to it again."""
    expected = 1 + REPEATS * SAXPY_FACTOR
    if not (y_on_host == expected).all():
        sys.exit(f"y is from {y_on_host.min()} to {y_on_host.max()}, not {expected}")
    return saxpy_work(REPEATS)


class Driver:
    def __init__(self) -> None:
        try:
            self.library = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            skip(str(error))
        if self.library.cuInit(0) != 0:
            skip("the driver sees no CUDA device")

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, name)(*arguments):
            sys.exit(f"{name} failed with error {status}")


def driver_saxpy(launches: int) -> Row:
    """Through the driver API, so that no framework's start hides what rafter adds."""
    call = Driver().call
    context, module, function, x, y = (ctypes.c_void_p() for _ in range(5))
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuModuleLoad", ctypes.byref(module), bytes(Path(__file__).with_name("saxpy.fatbin")))
    call("cuModuleGetFunction", ctypes.byref(function), module, b"saxpy")
    array_bytes = ctypes.c_size_t(SAXPY_ELEMENTS * ctypes.sizeof(ctypes.c_float))
    for array in (x, y):
        call("cuMemAlloc_v2", ctypes.byref(array), array_bytes)
    values = (ctypes.c_float(SAXPY_FACTOR), x, y)
    addresses = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    grid, block = (SAXPY_ELEMENTS // BLOCK_THREADS, 1, 1), (BLOCK_THREADS, 1, 1)
    for _ in range(launches):
        call("cuLaunchKernel", function, *grid, *block, 0, None, addresses, None)
        call("cuCtxSynchronize")
    return saxpy_work(launches)


def captured(torch: Any, work: Callable[[], None], warm_ups: int) -> Callable[[], None]:
    """Runs `work` `warm_ups` times, and returns what replays it as a CUDA graph."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(warm_ups):
            work()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        work()
    replay: Callable[[], None] = graph.replay
    return replay


def random_matrix(torch: Any, rows: int, columns: int, type_name: str) -> Any:
    if type_name == "int8":
        return torch.randint(-128, 128, (rows, columns), dtype=torch.int8, device="cuda")
    drawn_as = torch.float64 if type_name == "float64" else torch.float32
    matrix = torch.randn(rows, columns, dtype=drawn_as, device="cuda")
    return matrix.to(getattr(torch, type_name))


def matmul(as_graph: bool) -> Row:
    torch = require_torch()
    operands = [random_matrix(torch, MATMUL_SIDE, depth, "bfloat16") for depth in MATMUL_DEPTHS]
    pairs = [(a, a.clone().t()) for a in operands]
    passes = torch.zeros(1, dtype=torch.int32, device="cuda")

    def multiply() -> None:
        for a, b in pairs:
            torch.mm(a, b)
        passes.add_(1)

    warm_ups = GRAPH_WARM_UPS if as_graph else 0
    launch = captured(torch, multiply, warm_ups) if as_graph else multiply
    for _ in range(REPEATS):
        launch()
        torch.cuda.synchronize()
    if passes.item() != warm_ups + REPEATS:
        sys.exit(f"{warm_ups + REPEATS} launches had the effect of {passes.item()}")
    known_ops = (warm_ups + REPEATS) * 2 * MATMUL_SIDE**2 * sum(MATMUL_DEPTHS)
    return {"path": "bf16:tensor", "known_ops": known_ops, "side": MATMUL_SIDE}


def torch_profiler() -> Row:
    torch = require_torch()
    values = torch.ones(SAXPY_ELEMENTS, device="cuda")
    torch.cuda.synchronize()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        for _ in range(REPEATS):
            values.neg_()  # new to rafter, which will want to count it
        torch.cuda.synchronize()
    on_card = [e for e in profiler.events() if e.device_type == torch.autograd.DeviceType.CUDA]
    return {"launches": REPEATS, "traced_launches": sum("neg" in e.name for e in on_card)}


def jax_saxpy() -> Row:
    # Autotuning would add launches of its own to the known ones.
    os.environ["XLA_FLAGS"] = os.environ.get("XLA_FLAGS", "") + " --xla_gpu_autotune_level=0"
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax, numpy = require("jax"), require("numpy")
    if jax.default_backend() != "gpu":
        skip("JAX sees no CUDA device")
    x = y = jax.device_put(numpy.ones(SAXPY_ELEMENTS, numpy.float32))
    saxpy = jax.jit(lambda x, y: SAXPY_FACTOR * x + y)
    for _ in range(REPEATS):
        y = saxpy(x, y).block_until_ready()
    return checked_saxpy_work(numpy.asarray(y))


def cupy_saxpy() -> Row:
    cupy = require("cupy")
    try:
        cupy.cuda.runtime.getDeviceCount()
    except cupy.cuda.runtime.CUDARuntimeError as error:
        skip(f"CuPy sees no CUDA device: {error}")
    x, y = (cupy.ones(SAXPY_ELEMENTS, cupy.float32) for _ in range(2))
    saxpy = cupy.RawKernel(SAXPY_SOURCE, "saxpy")
    grid = (SAXPY_ELEMENTS // BLOCK_THREADS,)
    for _ in range(REPEATS):
        saxpy(grid, (BLOCK_THREADS,), (cupy.float32(SAXPY_FACTOR), x, y))
        cupy.cuda.runtime.deviceSynchronize()
    return checked_saxpy_work(y.get())


WORKLOADS: dict[str, Callable[[], Row]] = {
    "one-kernel": lambda: driver_saxpy(1),
    "saxpy": lambda: driver_saxpy(REPEATS),
    "matmul": lambda: matmul(as_graph=False),
    "matmul-graph": lambda: matmul(as_graph=True),
    "torch-profiler": torch_profiler,
    "jax": jax_saxpy,
    "cupy": cupy_saxpy,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=WORKLOADS)
    print(json.dumps(WORKLOADS[parser.parse_args().name]()))


if __name__ == "__main__":
    main()
