#!/usr/bin/env python3
"""scikit-build-core, with a CUDA compiler from NVIDIA's wheels where one is needed and missing."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]

FIRST_CUDA_13_DRIVER = 580
TOOLKIT_HEADERS = ["cuda.h", "cublasLt.h", "cupti_range_profiler.h", "nvtx3/nvToolsExt.h"]


def toolkit_has(*headers: str) -> bool:
    """Whether cmake/Cuda.cmake will find a compiler, and these headers beside it."""
    homes = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda"]
    folders = [os.environ.get("PATH", ""), *(f"{home}/bin" for home in homes if home)]
    nvcc = shutil.which("nvcc", path=os.environ.get("RAFTER_NVCC_DIR") or ":".join(folders))
    if not nvcc:
        return False
    toolkit = Path(nvcc).resolve().parent.parent
    roots = [toolkit, toolkit / "extras/CUPTI", *toolkit.glob("targets/*")]
    return all(any((root / "include" / name).exists() for root in roots) for name in headers)


def driver_version() -> int | None:
    if not shutil.which("nvidia-smi"):
        return None
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    version = re.match(r"(\d+)\.", subprocess.run(query, capture_output=True, text=True).stdout)
    return int(version[1]) if version else None


def needs_compiler_wheels() -> bool:
    """A machine with no card is spared the download, unless RAFTER_CUDA=ON asks for it."""
    wanted = os.environ.get("RAFTER_CUDA", "AUTO")
    if wanted == "OFF" or toolkit_has(*TOOLKIT_HEADERS):
        return False
    driver = driver_version()
    if driver and driver < FIRST_CUDA_13_DRIVER:
        raise SystemExit(
            f"rafter: no CUDA Toolkit 12.6 Update 2 or newer was found, and the compiler in "
            f"NVIDIA's wheels needs driver {FIRST_CUDA_13_DRIVER}, not {driver}. Install a wheel "
            "made by tools/release, or put a CUDA 12 nvcc on PATH, or set RAFTER_CUDA=OFF to do "
            "without bench and profile."
        )
    return wanted == "ON" or driver is not None


def needs_nvml_wheel() -> bool:
    is_wanted = os.environ.get("RAFTER_CUDA") != "OFF"
    return is_wanted and toolkit_has(*TOOLKIT_HEADERS) and not toolkit_has("nvml.h")


def pinned(*groups: str) -> list[str]:
    lines = [line.split() for line in Path(__file__).with_name("pins.txt").read_text().splitlines()]
    return [pin for words in lines if words and words[0] in groups for pin in words[1:]]


def cuda_wheels() -> list[str]:
    if needs_compiler_wheels():
        return pinned("toolkit", "nvml")
    return pinned("nvml") if needs_nvml_wheel() else []


def get_requires_for_build_wheel(
    config_settings: dict[str, str | list[str]] | None = None,
) -> list[str]:
    return [*build.get_requires_for_build_wheel(config_settings), *cuda_wheels()]


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str | list[str]] | None = None,
    metadata_directory: str | None = None,
) -> str:
    if needs_compiler_wheels():
        folders = ":".join(f"{folder}/nvidia/cu13/bin" for folder in sys.path if folder)
        nvcc = shutil.which("nvcc", path=folders)
        if not nvcc:
            raise SystemExit(f"rafter: the build needs {' '.join(cuda_wheels())}")
        os.environ["RAFTER_NVCC_DIR"] = str(Path(nvcc).parent)
        os.environ["RAFTER_CUDA"] = "ON"
        # pip deletes that temporary folder, and anyone could then make another of its name.
        os.environ["RAFTER_REMEMBER_TOOLKIT"] = "OFF"
    elif needs_nvml_wheel():
        folders = ":".join(f"{folder}/nvidia/cu13/include" for folder in sys.path if folder)
        os.environ["CMAKE_INCLUDE_PATH"] = f"{os.environ.get('CMAKE_INCLUDE_PATH', '')}:{folders}"
    return str(build.build_wheel(wheel_directory, config_settings, metadata_directory))
