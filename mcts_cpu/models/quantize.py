"""Quantisation of a GGUF file by llama.cpp, in a process of its own."""

import os
import sys
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

from mcts_cpu.errors import InputError

_PROGRAM = Path(__file__).with_name("quantize_program.py")


def quantize(source: Path, target: Path, quant: str) -> None:
    """Write `source` again as `target` in one of llama.cpp's file types, such as Q4_K_M.

    On Windows llama.cpp reads its input's name as UTF-8, but its output's in the local code page.
    So it works in the target's folder, under an ASCII name.
    """
    partial = target.with_name(f"quantizing-{os.getpid()}.part")
    command = [sys.executable, _PROGRAM, source.absolute(), partial.absolute(), quant]
    with Popen(list(map(str, command)), stdin=PIPE, stdout=PIPE, stderr=STDOUT) as process:
        assert process.stdout
        said = process.stdout.read().decode(errors="replace").strip()
        status = process.wait()
    if status != 0:
        partial.unlink(missing_ok=True)
        cause = said.splitlines()[-1] if said else f"it ended with status {status}"
        if "iostream" in cause:  # all that C++ says of a write that failed
            cause = "the disk is full or cannot be written"
        raise InputError(f"llama.cpp could not write {target.name}: {cause}")
    partial.replace(target)
