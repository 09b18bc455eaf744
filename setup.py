"""Compiles the kernels. If that fails the install goes on, and llama.cpp's own are used."""

import os
import runpy
import sysconfig

from setuptools import Extension, setup

sources = runpy.run_path("mcts_cpu/kernels/sources.py")
kernels = Extension(
    sources["LIBRARY"],
    sources=list(map(os.path.relpath, sources["SOURCES"])),
    depends=list(map(os.path.relpath, sources["HEADERS"])),
    extra_compile_args=sources["flags"](),
    language="c++",
    optional=True,
    py_limited_api=True,  # ctypes loads it, so any Python will do.
)
setup(
    ext_modules=[kernels] if sysconfig.get_platform() == "linux-x86_64" else [],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
