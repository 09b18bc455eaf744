"""Runs math_verify in a child process that can be killed, and talks to it in JSON lines."""

import atexit
import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from pathlib import Path
from typing import Any

REQUEST_SECONDS = 5.0
START_SECONDS = 120.0
WORKER = Path(__file__).resolve().with_name("worker.py")


class ScorerError(ChildProcessError):
    """The process that compares answers keeps dying on one request."""


class _Worker:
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

    def send(self, request: tuple[str, ...]) -> None:
        assert self.process.stdin
        # A dead worker is reported by receive(), together with its last output.
        with contextlib.suppress(OSError, ValueError):
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()

    def receive(self, seconds: float) -> Any:
        """Return the next reply, or raise TimeoutError, or EOFError if the worker has died."""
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


class Scorer:
    """Starts a worker on first use, and again after it hangs or dies. Safe from any thread."""

    def __init__(self, seconds: float = REQUEST_SECONDS, script: Path = WORKER) -> None:
        self._seconds = seconds
        # The worker's own limit is the later one: it is for when nobody is left to kill it.
        self._command = [sys.executable, str(script), str(seconds + 1)]
        self._lock = threading.Lock()
        self._worker: _Worker | None = None

    def ask(self, *request: str) -> Any:
        """Return the worker's reply, or raise TimeoutError or ScorerError."""
        with self._lock:
            with contextlib.suppress(EOFError):
                return self._exchange(request)
            try:
                return self._exchange(request)
            except EOFError as error:
                raise ScorerError(f"the answer scorer died twice: {error}") from None

    def stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.process.kill()
            worker.process.wait()

    def _exchange(self, request: tuple[str, ...]) -> Any:
        try:
            worker = self._worker or self._start()
            worker.send(request)
            return worker.receive(self._seconds)
        except BaseException:
            # Also on Ctrl-C: the reply that is on its way must not answer the next request.
            self.stop()
            raise

    def _start(self) -> _Worker:
        try:
            self._worker = worker = _Worker(self._command)
            worker.receive(START_SECONDS)
        except (OSError, EOFError) as error:
            # Not a ScorerError: that costs one problem, and this would cost them all.
            raise ChildProcessError(f"the answer scorer cannot start: {error}") from None
        return worker


_scorers: dict[int, Scorer] = {}


def shared_scorer() -> Scorer:
    """Return this process's scorer; a forked child must not share its parent's pipes."""
    return _scorers.setdefault(os.getpid(), Scorer())


atexit.register(lambda: shared_scorer().stop())
