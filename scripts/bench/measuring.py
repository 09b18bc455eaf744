"""What is measured of one contestant, in a process of its own."""

import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing import get_context
from typing import Any, NamedTuple, TypeVar

import psutil

from mcts_cpu.core.requests import Generate, Meter
from mcts_cpu.core.state import Policy
from mcts_cpu.scoring import is_correct

T = TypeVar("T")

_SAMPLE_SECONDS = 0.25


class Tally(NamedTuple):
    """One problem's work. `evaluated` is every token that went through the model."""

    rollouts: int
    generated: int
    evaluated: int
    reused: int

    @classmethod
    def of(cls, rollouts: int, meter: Meter) -> "Tally":
        generated = meter.generated_tokens
        return cls(rollouts, generated, generated + meter.prompt_tokens, meter.reused_tokens)


@dataclass(frozen=True, kw_only=True)
class Measurement:
    seconds: float
    decode_seconds: float | None = None
    peak_bytes: int
    tallies: list[Tally]
    iteration_ends: list[float] = field(default_factory=list)
    right: int | None = None
    """How many of its own answers were."""
    build: str | None = None
    """Of a llama.cpp other than the product's."""

    def total(self, problems: int | None = None) -> Tally:
        return Tally(*map(sum, zip(*self.tallies[:problems], strict=True)))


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
