"""The kernels' source files, and how they are compiled. As a program it prints the flags.

The build runs this file alone, so it imports nothing of ours.
"""

import hashlib
from pathlib import Path

LIBRARY = "_mcts_cpu_kernels"
"""Outside the package, so that a clone finds the one that `pip install .` built from it."""

_FOLDER = Path(__file__).parent
SOURCES = sorted(_FOLDER.glob("*.cpp"))
HEADERS = sorted(_FOLDER.glob("*.h"))


def digest() -> str:
    """Is compiled into the library, so that one built from other sources is known."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in SOURCES + HEADERS)).hexdigest()


def flags() -> list[str]:
    return [
        *("-std=c++17", "-O2", "-g0", "-fvisibility=hidden", "-mavx2", "-mfma", "-mf16c"),
        "-ffp-contract=off",  # So that every instruction set gives the same bits.
        "-fno-wrapv",  # Python asks for wrapping integers, which slow the loops.
        f'-DSOURCES_DIGEST="{digest()}"',
    ]


if __name__ == "__main__":
    print(*flags(), sep="\n")
