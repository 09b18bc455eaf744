"""The sandbox as its callers see it."""

import hashlib
import platform
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

from mcts_cpu.core.driver import in_thread
from mcts_cpu.core.worker import Worker, WorkerDied, module_command
from mcts_cpu.errors import InputError
from mcts_cpu.files import replacing, require_writable
from mcts_cpu.limits import MAX_SOLUTION_CHARACTERS, require_text, require_utf8

SECONDS = 10.0
GUEST = Path(__file__).with_name("guest")
_LIBRARIES = ("componentize-py", "wasmtime", "sympy", "mpmath")


class ProgramResult(NamedTuple):
    output: str
    """What the program printed, without the last line break."""
    error: str | None = None
    """Why it did not run to its end."""


def is_timeout(error: str | None) -> bool:
    return (error or "").startswith("TimeoutError")


def run_program(code: str) -> ProgramResult:
    """Run Python with SymPy in a sandbox, and return its `output` and its `error` or None.

    The program has no files, network, processes or environment, and limited time, memory and
    output. The first call on a machine builds the sandbox. If it cannot be had, this raises
    `InputError`.
    """
    require_text(program=code)
    require_utf8("the program", code)
    if len(code) > MAX_SOLUTION_CHARACTERS:
        raise InputError(f"the program is over the limit of {MAX_SOLUTION_CHARACTERS:,} characters")
    return _run(code, ())


def start_program(code: str, earlier: Sequence[str] = ()) -> "Future[ProgramResult]":
    """For a task to yield. What the `earlier` programs define is there for this one to use.

    Models take `1/3` for a fraction, so here it is one.
    """
    return in_thread(lambda: _run(code, earlier, exact=True))


def require_sandbox() -> None:
    """Build and start it now, or raise `InputError` with the reason why that cannot be."""
    _run("", ())


def _run(code: str, earlier: Sequence[str], *, exact: bool = False) -> ProgramResult:
    worker = _worker()
    try:
        return ProgramResult(*worker.ask("run", code, list(earlier), exact))
    except TimeoutError:
        return ProgramResult("", f"TimeoutError: the program ran for {worker.seconds:g} seconds")
    except WorkerDied:
        return ProgramResult("", "SystemError: the program crashed its interpreter")
    except ChildProcessError as error:
        raise InputError(f"{error}; delete {_image_path()} to have it built again") from None


@cache
def _worker() -> Worker:
    from filelock import FileLock

    image = _image_path()
    if not image.exists():
        require_writable(image)
        with FileLock(image.with_suffix(".lock")):
            if not image.exists():
                _build(image)
    return Worker("the sandbox", module_command("mcts_cpu.programs.host", str(image)), SECONDS)


def _image_path() -> Path:
    """An image is machine code, so it is named after all that went into it."""
    import platformdirs

    try:
        parts = [platform.machine(), *map(version, _LIBRARIES)]
    except PackageNotFoundError as error:
        raise InputError(f"the sandbox needs {error.name}, which is not installed") from None
    sources = [*GUEST.glob("*.*"), GUEST.with_name("build.py"), GUEST.with_name("host.py")]
    parts += [path.read_text("utf-8") for path in sorted(sources)]
    name = hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
    return platformdirs.user_cache_path("mcts_cpu", appauthor=False) / "sandbox" / f"{name}.cwasm"


def _build(image: Path) -> None:
    print("Building the sandbox for programs. This takes a minute, once.", file=sys.stderr)
    with replacing(image) as partial:
        command = module_command("mcts_cpu.programs.build", str(partial))
        built = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if built.returncode:
            cause = built.stderr.strip().rpartition("\n")[2] or f"exit status {built.returncode}"
            raise InputError(f"the sandbox cannot be built: {cause}")
