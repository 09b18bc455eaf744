"""Work that may hang or crash runs in a child process that can be killed.

The two sides exchange JSON lines: `Worker` asks, and the child's `serve` answers.
"""

import atexit
import contextlib
import ctypes
import faulthandler
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

_START_SECONDS = 120.0
# The child runs this copy of the package, whatever the folder that it is started in holds.
_LAUNCH = (
    "import runpy, sys; sys.path[0] = sys.argv.pop(1); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)


class WorkerDied(ChildProcessError):
    """A child process keeps dying on one request."""


def module_command(module: str, *arguments: str) -> list[str]:
    """The command that runs one of the package's modules as a program."""
    root = Path(__file__).resolve().parents[2]
    return [sys.executable, "-c", _LAUNCH, str(root), module, *arguments]


class _Child:
    """One child process. Its output is read by a thread, as Windows cannot poll a pipe."""

    def __init__(self, command: list[str]) -> None:
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        started: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(target=self._run, args=(command, started), daemon=True).start()
        self.process = started.result()

    def _run(self, command: list[str], started: "Future[subprocess.Popen[bytes]]") -> None:
        # Linux ends the child with the thread that started it, so that must be this one.
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                # Its own process group keeps it out of reach of the terminal's Ctrl-C.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            started.set_exception(error)
            return
        started.set_result(process)
        assert process.stdout
        with contextlib.suppress(OSError), process:
            for line in process.stdout:
                self._lines.put(line.decode(errors="replace").strip())
        self._lines.put(None)

    def send(self, request: tuple[object, ...]) -> None:
        assert self.process.stdin
        # A dead child is reported by receive(), together with its last output.
        with contextlib.suppress(OSError, ValueError):
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()

    def receive(self, seconds: float) -> Any:
        """Return the next reply, or raise TimeoutError, or EOFError if the child has died."""
        deadline = time.monotonic() + seconds
        last_output = ""
        while True:
            try:
                line = self._lines.get(timeout=0.1)  # short waits let Ctrl-C in on Windows
            except queue.Empty:
                if time.monotonic() > deadline:
                    raise TimeoutError(f"no reply in {seconds:g} seconds") from None
                continue
            if line is None:
                raise EOFError(last_output or f"exit status {self.process.wait()}")
            if line.startswith('{"reply":'):
                return json.loads(line)["reply"]
            last_output = line or last_output


class Worker:
    """Starts a child on first use, and again after it hangs or dies. Safe from any thread."""

    _child: _Child | None

    def __init__(self, name: str, command: list[str], seconds: float) -> None:
        self._name, self._command, self.seconds = name, command, seconds
        self._forget()
        atexit.register(self.stop)
        if hasattr(os, "register_at_fork"):  # A fork must not share its parent's pipes.
            os.register_at_fork(after_in_child=self._forget)

    def ask(self, *request: object) -> Any:
        """Return the child's reply, or raise TimeoutError or WorkerDied."""
        with self._lock:
            with contextlib.suppress(EOFError):
                return self._exchange(request)
            try:
                return self._exchange(request)
            except EOFError as error:
                raise WorkerDied(f"{self._name} died twice: {error}") from None

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            child.process.kill()
            child.process.wait()

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._child = None

    def _exchange(self, request: tuple[object, ...]) -> Any:
        try:
            child = self._child or self._start()
            # The child's own limit is the later one: it is for when nobody is left to kill it.
            child.send((self.seconds + 1, *request))
            return child.receive(self.seconds)
        except BaseException:
            # Also on Ctrl-C: the reply that is on its way must not answer the next request.
            self.stop()
            raise

    def _start(self) -> _Child:
        try:
            self._child = child = _Child(self._command)
            child.receive(_START_SECONDS)
        except (OSError, EOFError) as error:
            # Not WorkerDied: that costs one request, and this would cost them all.
            raise ChildProcessError(f"{self._name} cannot start: {error}") from None
        return child


def serve(*operations: Callable[..., object]) -> None:
    """Answer requests, each an operation's name and arguments, for as long as the parent lives.

    An operation that raises replies None.
    """
    if sys.platform == "linux":
        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    by_name = {each.__name__: each for each in operations}
    _reply("ready")
    for line in sys.stdin:
        seconds, name, *arguments = json.loads(line)
        # This watchdog is a C thread, so it fires even while a huge power holds the GIL.
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            result = by_name[name](*arguments)
        except Exception:  # SymPy raises many kinds
            result = None
        faulthandler.cancel_dump_traceback_later()
        _reply(result)


def _reply(result: object) -> None:
    print(json.dumps({"reply": result}), flush=True)
