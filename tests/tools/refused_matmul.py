"""Calls NVIDIA's real cuBLASLt as call_order.py would through PyTorch, and then launches a kernel
on the doubles. With no card the product is refused, but only after it has been logged.

Usage: refused_matmul.py LIBRARY CUBLASLT, beside workloads.py and saxpy.fatbin.
"""

import ctypes
import json
import os
import sys
from ctypes import byref, c_float, c_size_t, c_uint64, c_void_p

import workloads

FP32, COMPUTE_FP32, SIDE = 0, 68, 64

os.environ |= {"NVTX_INJECTION64_PATH": sys.argv[1], "CUBLASLT_NVTX_LEVEL": "1"}
library = ctypes.CDLL(sys.argv[2])
assert ctypes.CDLL(sys.argv[1]).call_order_watch_launches() == 0

operation, layout = c_void_p(), c_void_p()
library.cublasLtMatmulDescCreate(byref(operation), COMPUTE_FP32, FP32)
library.cublasLtMatrixLayoutCreate(byref(layout), FP32, *[c_uint64(SIDE)] * 3)
# A handle of zeros would be refused as uninitialised, before the logging.
zeros = ctypes.create_string_buffer(1 << 16)
handle = (c_void_p * 4096)(*[ctypes.addressof(zeros)] * 4096)
algorithm, one = (c_uint64 * 8)(), byref(c_float(1))
matrix = (c_void_p(1 << 20), layout)
arguments = (handle, operation, one, *matrix, *matrix, one, *matrix, *matrix, algorithm)
print(json.dumps({"call": "mm"}), flush=True)
library.cublasLtMatmul(*arguments, None, c_size_t(0), None)
workloads.driver_saxpy(1)
