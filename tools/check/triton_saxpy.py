#!/usr/bin/env python3
"""A Triton program whose work is known. It stands alone because a kernel needs a global `tl`.

Prints what it did as JSON. Exits 77 without Triton, PyTorch or a GPU.
"""

import json

from workloads import (
    REPEATS,
    SAXPY_ELEMENTS,
    SAXPY_FACTOR,
    checked_saxpy_work,
    require,
    require_torch,
)

triton = require("triton")
tl = require("triton.language")

BLOCK_ELEMENTS = 1024


def saxpy(a, x, y, block_elements: tl.constexpr):  # type: ignore[no-untyped-def,name-defined]
    """Triton would read other annotations as its own types."""
    i = tl.program_id(0) * block_elements + tl.arange(0, block_elements)
    tl.store(y + i, a * tl.load(x + i) + tl.load(y + i))


def main() -> None:
    torch = require_torch()
    x, y = (torch.ones(SAXPY_ELEMENTS, device="cuda") for _ in range(2))
    launch = triton.jit(saxpy)[(SAXPY_ELEMENTS // BLOCK_ELEMENTS,)]
    for _ in range(REPEATS):
        launch(SAXPY_FACTOR, x, y, BLOCK_ELEMENTS)
        torch.cuda.synchronize()
    print(json.dumps(checked_saxpy_work(y.cpu())))


if __name__ == "__main__":
    main()
