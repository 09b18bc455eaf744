"""Serves one search from a record of steps, and counts the cost that it would have alone."""

import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

import numpy as np

from mcts_cpu.core.driver import Task
from mcts_cpu.core.requests import BudgetSpent, Continuation, Generate, Meter, Source
from mcts_cpu.runs.shared_clock import SharedClock
from mcts_cpu.runs.step_record import Entry, StepRecord

_Trie = dict[int, "_Trie"]
_HAS_LOGITS = -1
"""Marks a place in a trie from which a token has been chosen."""


class Replay(Source):
    """Asks the model for each step that the record lacks, and adds that step to the record.

    The engine's cache holds other searches' tokens and lacks the replayed ones, so its counts
    would be wrong. Tokens are counted here instead, against the paths of this search alone.
    """

    def __init__(
        self, record: StepRecord, clock: SharedClock, decode: Callable[[Sequence[int]], str]
    ) -> None:
        self.saved_seconds = np.zeros(2)
        """What the replayed steps took when they were written."""
        self._record = record
        self._clock = SharedClock(clock.read)
        self._decode = decode
        self._paths: _Trie = {}
        self._paid: set[str] = set()
        self._engine_meter = Meter()
        self._prompt_tokens = 0
        """What the steps that were written would have had evaluated without any replay."""

    @property
    def catch_up_tokens(self) -> int:
        return max(0, self._engine_meter.prompt_tokens - self._prompt_tokens)

    def generate(self, request: Generate) -> Task[Continuation]:
        meter, counted = request.meter, request.meter.prompt_tokens
        place = self._follow(request.tokens, meter)
        if _HAS_LOGITS not in place:
            self._check(meter, Continuation((), "", 0.0, "length"))
        key = _key(request.tokens, request.max_tokens, request.sampling, request.heal)
        is_replayed = self._record.get(key) is not None
        self._prompt_tokens += 0 if is_replayed else meter.prompt_tokens - counted
        unlimited = replace(request, meter=self._engine_meter)
        tokens, *rest = yield from self._once(key, _written(unlimited))
        reply = Continuation(tuple(tokens), *rest)
        # The end of the text is chosen as a token is, though it is not among them.
        for count in range(len(tokens) + (reply.reason == "end")):
            place = place.setdefault(tokens[count - 1], {}) if count else place
            if _HAS_LOGITS in place:
                meter.reused_tokens += 1
                continue
            self._check(meter, reply, count)
            place[_HAS_LOGITS] = {}
            meter.generated_tokens += 1
            meter.replayed_tokens += is_replayed
        return reply

    def compute(self, start: Callable[..., "Future[Any]"], *arguments: Any) -> Task[Sequence[Any]]:
        return self._once(_key(start.__name__, *arguments), super().compute(start, *arguments))

    def _once(self, key: str, work: Task[Sequence[Any]]) -> Task[Sequence[Any]]:
        if entry := self._record.get(key):
            self.saved_seconds += 0 if key in self._paid else entry.seconds
        else:
            with self._clock.share() as seconds:
                reply = yield from work
            self._record.add(entry := Entry(key, list(reply), tuple(seconds.round(4).tolist())))
        self._paid.add(key)
        return entry.reply

    def _follow(self, given: Sequence[int], meter: Meter) -> _Trie:
        """Count a prompt's tokens, except the last, which counts with the token chosen after it."""
        place = self._paths
        for token in given[:-1]:
            meter.reused_tokens += token in place
            meter.prompt_tokens += token not in place
            place = place.setdefault(token, {})
        return place.setdefault(given[-1], {})

    def _check(self, meter: Meter, reply: Continuation, count: int = 0) -> None:
        """End the reply after `count` tokens if no more can be afforded, as the engine would."""
        try:
            meter.check()
        except BudgetSpent as spent:
            kept, logprob = reply.tokens[:count], reply.logprob * count / (len(reply.tokens) or 1)
            spent.unfinished = Continuation(kept, self._decode(kept), logprob, "length")
            raise


def _written(request: Generate) -> Task[Sequence[Any]]:
    reply = yield request
    return reply.tokens, reply.text, reply.logprob, reply.reason


def _key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
