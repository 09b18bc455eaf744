"""What is measured of one contestant, in a process of its own, and on which machine."""

import platform
import re
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import llama_cpp
import psutil

from mcts_cpu import __version__
from mcts_cpu.core.requests import Generate, Meter
from mcts_cpu.core.state import Policy
from mcts_cpu.scoring import is_correct

T = TypeVar("T")

_SAMPLE_SECONDS = 0.25


class Tally(NamedTuple):
    """One problem's work. `evaluated` is every token that went through the model."""

    generated: int
    evaluated: int

    @classmethod
    def of(cls, meter: Meter) -> "Tally":
        return cls(meter.generated_tokens, meter.generated_tokens + meter.prompt_tokens)


@dataclass(frozen=True, kw_only=True)
class Measurement:
    seconds: float
    peak_bytes: int
    tallies: list[Tally]
    right: int | None = None
    """How many of its own answers were."""
    depth: int | None = None
    """How many tokens came before one that was evaluated, on average."""
    build: str | None = None
    """Of a llama.cpp other than the product's."""

    def total(self) -> Tally:
        return Tally(*map(sum, zip(*self.tallies, strict=True)))


class PeakMemory:
    """Samples the resident memory of this process and its descendants, added up."""

    def __init__(self) -> None:
        self._peak = 0
        self._finished = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def finish(self) -> int:
        self._finished.set()
        self._sample()
        return self._peak

    def _watch(self) -> None:
        while not self._finished.wait(_SAMPLE_SECONDS):
            self._sample()

    def _sample(self) -> None:
        this, resident = psutil.Process(), 0
        for process in (this, *this.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                resident += process.memory_info().rss
        self._peak = max(self._peak, resident)


def in_own_process(function: Callable[..., T], *arguments: Any) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def start_scorer() -> None:
    """Have the scorer's process running before the clock is."""
    is_correct(r"\sqrt{2}", r"\sqrt{3}")


def warm_up_request(policy: Policy) -> Generate:
    """Goes before the clock, and caches the head that all prompts share, as in a long run."""
    prompt = policy.start("?").prompt
    return Generate(tokens=prompt.tokens, max_tokens=1, meter=prompt.meter)


def describe_machine() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        info = Path("/proc/cpuinfo").read_text()
        facts = (re.findall(rf"{key}\s*: (.*)", info)[0] for key in ("name", "family", "model"))
        processor = "{} (family {}, model {})".format(*facts)
    return {
        "processor": processor,
        "memory_gb": round(psutil.virtual_memory().total / 1e9),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "mcts_cpu": __version__,
        "llama_cpp_python": llama_cpp.__version__,
        "features": llama_cpp.llama_print_system_info().decode().strip(" |"),
    }
