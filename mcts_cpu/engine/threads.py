"""How many threads to use while other programs are busy.

Threads wait for each other hundreds of times a token, so one that has to share its core makes
them all slower than they would be without it.
"""

import time
from typing import NamedTuple

import psutil

_SECONDS_BETWEEN_LOOKS = 1.0


class Usage(NamedTuple):
    """Two clocks, in seconds, and the processors that this process may use."""

    now: float
    by_others: float
    cpus: int


def usage() -> Usage:
    process, times = psutil.Process(), psutil.cpu_times(percpu=True)
    allowed = process.cpu_affinity() if hasattr(process, "cpu_affinity") else range(len(times))
    # Programs of low priority give way, unless this is one too.
    kinds = ("user", "system", "nice") if process.nice() > 0 else ("user", "system")
    ours = (each for cpu, each in enumerate(times) if cpu in allowed)
    busy = sum(getattr(each, kind, 0.0) for each in ours for kind in kinds)
    return Usage(time.monotonic(), busy - time.process_time(), len(allowed))


class Threads:
    def __init__(self, most: int) -> None:
        self._most = self._count = most
        self._last = usage()

    def count(self) -> int:
        """One for each processor that other programs have lately left free."""
        if time.monotonic() - self._last.now >= _SECONDS_BETWEEN_LOOKS:
            last, self._last = self._last, usage()
            taken = (self._last.by_others - last.by_others) / (self._last.now - last.now)
            self._count = self._most if taken < 0.5 else self._last.cpus - round(taken)
        return max(1, min(self._most, self._count))
