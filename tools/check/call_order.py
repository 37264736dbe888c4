#!/usr/bin/env python3
"""L1: makes each kind of PyTorch matrix product, while a library prints what cuBLASLt does.

Usage: call_order.py LIBRARY. Prints one JSON object to a line. Exits 77 without PyTorch or a GPU.
"""

import ctypes
import json
import os
import sys
from collections.abc import Callable
from typing import Any

from workloads import random_matrix, require_torch

M, N, K = 512, 1024, 2048
BATCH = 4
FIRST_WITH_FP8 = (8, 9)


def products(torch: Any) -> dict[str, Callable[[], Any]]:
    a, b, bias = (random_matrix(torch, *shape, "bfloat16") for shape in ((M, K), (N, K), (1, N)))
    a_batch, b_batch = (matrix.repeat(BATCH, 1, 1) for matrix in (a, b))
    a_int8, b_int8 = (random_matrix(torch, rows, K, "int8") for rows in (M, N))
    a_fp8, b_fp8 = (random_matrix(torch, rows, K, "float8_e4m3fn") for rows in (M, N))
    one = torch.ones((), device="cuda")
    calls = {
        "mm": lambda: torch.mm(a, b.t()),
        "addmm": lambda: torch.addmm(bias[0], a, b.t()),
        "bmm": lambda: torch.bmm(a_batch, b_batch.mT),
        "_scaled_mm": lambda: torch._scaled_mm(a_fp8, b_fp8.t(), one, one, out_dtype=a.dtype),
        "_int_mm": lambda: torch._int_mm(a_int8, b_int8.t()),
        "mv": lambda: torch.mv(a, b[0]),
    }
    if torch.cuda.get_device_capability() < FIRST_WITH_FP8:
        del calls["_scaled_mm"]
    return calls


def main() -> None:
    library = sys.argv[1]
    os.environ |= {"NVTX_INJECTION64_PATH": library, "CUBLASLT_NVTX_LEVEL": "1"}
    torch = require_torch()
    calls = products(torch)
    if status := ctypes.CDLL(library).call_order_watch_launches():
        sys.exit(f"CUPTI's callbacks failed with error {status}")
    # The first round also loads the libraries and makes their handles.
    for is_warm in (False, True):
        for name, call in calls.items():
            print(json.dumps({"call": name, "is_warm": is_warm}), flush=True)
            try:
                call()
                torch.cuda.synchronize()
            except RuntimeError as error:
                print(json.dumps({"event": "failure", "text": str(error)}), flush=True)


if __name__ == "__main__":
    main()
