"""Loads the compiled kernels into llama.cpp, or says why they cannot run here.

As a program it fails with that reason, which the installer shows.
"""

import ctypes
import itertools
import os
import platform
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import llama_cpp

from mcts_cpu.kernels import sources

_LLAMA_CPP_PYTHON = "0.3.38"
"""The version whose private layouts ggml_layouts.h describes."""

_FUNCTIONS = (
    "ggml_barrier",
    "ggml_backend_cpu_reg",
    "ggml_backend_cpu_buffer_type",
    "_Z39ggml_backend_cpu_get_extra_buffer_typesv",
)
_REBUILD = "with a C++ compiler installed, run scripts/install.sh or pip install again"
_plugging = threading.Lock()


class Unavailable(Exception):
    """Why the kernels cannot be used."""


class Kernels(NamedTuple):
    path: str | None = None
    """One of `paths`, or None for llama.cpp's own."""
    warning: str | None = None

    def __str__(self) -> str:
        return f"tuned ({self.path})" if self.path else "stock"


STOCK = Kernels()


def tuned_kernels() -> Kernels:
    """The fastest path, or else the stock kernels with the reason."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return STOCK  # llama.cpp's own are tuned for ARM.
    try:
        return Kernels(paths()[0])
    except Unavailable as reason:
        return Kernels(None, f"the tuned kernels are off, which is slower, because {reason}")


def paths() -> list[str]:
    """The instruction sets that the kernels can use here, the fastest first."""
    with _plugging:
        names = map(_plugged().path_name, itertools.count())
    return [name.decode() for name in itertools.takewhile(bool, names)]


@contextmanager
def running_on(path: str | None) -> Iterator[None]:
    """Have this thread's loads and decode calls use one of `paths`, or stock kernels for None."""
    if path is None:
        yield
        return
    index = paths().index(path)
    _plugged().use_path(index)
    try:
        yield
    finally:
        _plugged().use_path(-1)


@cache
def _plugged() -> ctypes.CDLL:
    _require_processor()
    functions = _ggml_functions()
    library = _load()
    library.path_name.restype = ctypes.c_char_p
    library.plug_in((ctypes.c_void_p * len(functions))(*functions))
    return library


def _require_processor() -> None:
    if sys.platform != "linux":
        raise Unavailable("they run only on Linux (on Windows, under WSL)")
    if not {"avx2", "fma", "f16c"} <= _processor_flags():
        raise Unavailable("this processor has no AVX2")


def _processor_flags() -> set[str]:
    return set(Path("/proc/cpuinfo").read_text(encoding="utf-8").split())


def _ggml_functions() -> list[ctypes.c_void_p]:
    if llama_cpp.__version__ != _LLAMA_CPP_PYTHON:
        raise Unavailable(
            f"they need llama-cpp-python {_LLAMA_CPP_PYTHON}, not {llama_cpp.__version__}"
        )
    if "LLAMA_CPP_LIB_PATH" in os.environ:
        raise Unavailable("LLAMA_CPP_LIB_PATH names another llama.cpp than they were made for")
    try:
        return [ctypes.cast(llama_cpp.llama_cpp._lib[name], ctypes.c_void_p) for name in _FUNCTIONS]
    except AttributeError:
        raise Unavailable(
            "this build of llama.cpp hides its CPU back end; run scripts/install.sh --compile"
        ) from None


def _load() -> ctypes.CDLL:
    if not (spec := find_spec(sources.LIBRARY)):
        raise Unavailable(f"they were not compiled; {_REBUILD}")
    try:
        library = ctypes.CDLL(spec.origin)
    except OSError as error:
        raise Unavailable(f"they do not load ({error}); {_REBUILD}") from None
    library.sources_digest.restype = ctypes.c_char_p
    if library.sources_digest().decode() != sources.digest():
        raise Unavailable(f"they were compiled from other sources; {_REBUILD}")
    return library


if __name__ == "__main__":
    sys.exit(tuned_kernels().warning)
