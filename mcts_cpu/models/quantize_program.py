"""The program that `quantize` starts, with SOURCE TARGET TYPE. Its last line says why it failed."""

import ctypes
import os
import sys
import threading
from pathlib import Path

import llama_cpp

_ERROR_LEVEL = 4


def main(source: Path, target: Path, quant: str) -> str | None:
    errors = []

    @llama_cpp.llama_log_callback
    def record(level: int, text: bytes, _user_data: object) -> None:
        if level == _ERROR_LEVEL:
            errors.append(" ".join(text.decode(errors="replace").split()))

    llama_cpp.llama_log_set(record, None)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    params = llama_cpp.llama_model_quantize_default_params()
    params.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quant}")
    os.chdir(target.parent)
    names = os.fsencode(source), target.name.encode("ascii")
    if llama_cpp.llama_model_quantize(*names, ctypes.pointer(params)) == 0:
        return None
    return errors[0] if errors else "it gave no reason"  # later errors follow from the first


def _end_with_parent() -> None:
    """Standard input closes when the parent is interrupted or killed."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]))
