"""What a task can ask of the engine, and what it is told."""

import math
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal

from mcts_cpu.errors import InputError


class ContextOverflow(InputError):
    """A request does not fit in the model's context."""


class BudgetSpent(Exception):
    """Raised inside a task whose meter has run out of tokens or of time."""

    unfinished: Any = None
    """What had been written by then: a `Continuation`, which a policy turns into a `Step`."""


class Source:
    """Where costly replies come from: the engine and other threads, unless a subclass has them."""

    @property
    def catch_up_tokens(self) -> int:
        """What the engine has evaluated only because it had not seen the earlier replies."""
        return 0

    def generate(self, request: "Generate") -> Generator[Any, Any, "Continuation"]:
        return (yield request)

    def compute(
        self, start: Callable[..., "Future[Any]"], *arguments: Any
    ) -> Generator[Any, Any, Sequence[Any]]:
        """Wait for work whose result follows from its arguments, and is made of plain values."""
        return (yield start(*arguments))


@dataclass
class Meter:
    """What one piece of work has cost, and what it may cost.

    Every token that the model evaluates is counted once, as generated or as prompt.
    """

    generated_tokens: int = 0
    """Tokens chosen from logits that had to be computed for them."""
    prompt_tokens: int = 0
    """Given tokens that had to be evaluated."""
    reused_tokens: int = 0
    """Tokens of each request, given or chosen, that the cache already held."""
    replayed_tokens: int = 0
    """Those of the generated tokens that the source had on record."""
    max_tokens: float = math.inf
    deadline: float = math.inf
    """A reading of `time.monotonic`."""
    source: Source = field(default=Source(), repr=False, compare=False)

    def check(self, wanted: int = 1) -> None:
        """Raise `BudgetSpent` unless `wanted` more tokens may be generated."""
        if self.generated_tokens + wanted > self.max_tokens or time.monotonic() > self.deadline:
            raise BudgetSpent


@dataclass(frozen=True, kw_only=True)
class Sampling:
    temperature: float = 0.0
    """Zero takes the likeliest token."""
    top_k: int = 40
    top_p: float = 1.0
    seed: str = ""
    """Names the random stream."""


@dataclass(frozen=True, kw_only=True)
class Generate:
    """Continue a token path. The reply is a `Continuation`."""

    tokens: Sequence[int]
    max_tokens: int
    meter: Meter
    sampling: Sampling = Sampling()
    stop: Callable[[str], bool] = lambda _text: False
    """Is shown the new text after each token."""
    heal: int | None = None
    """Token healing: the first token is this one, or a longer one that begins as it does."""


@dataclass(frozen=True)
class Continuation:
    tokens: tuple[int, ...]
    """Without the end-of-text token."""
    text: str
    logprob: float
    """The sum over the tokens, each normalised over its top-k candidates."""
    reason: Literal["stop", "end", "length"]


@dataclass(frozen=True, kw_only=True)
class Probe:
    """Read exact log-probabilities. The reply is a list of lists, shaped like `wanted`."""

    tokens: Sequence[int]
    wanted: Sequence[Sequence[int]]
    """For each of the path's last positions, the next tokens to report on."""
    meter: Meter


Request = Generate | Probe
