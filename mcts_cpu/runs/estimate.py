"""How long runs have left, from the pace so far and from how long their searches go on.

Most searches end at once and a few use every iteration. The short ones end first, so an open
search counts as one that has lasted at least so long, as in a survival estimate.
"""

import math
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcts_cpu.core.requests import Meter
from mcts_cpu.runs.formats import Record
from mcts_cpu.search.options import SearchOptions
from mcts_cpu.settings import Settings

Floats = NDArray[np.float64]

_TAIL = 0.4
"""Until searches show otherwise, one ends at its i-th iteration with a chance of this over i."""
_PRIOR_ENDS = 1.5
"""How many ended searches that guess is worth, in each doubling of the iterations."""
_PRIOR_ITERATIONS = 8
"""A doubling's cost is first guessed from the one before, with the weight of so many iterations."""
_BATCH_TOKENS = 5
"""A batch takes as long as this many tokens on top of its own, so a thin batch is a slow one."""
_HORIZON = 100_000


def limits_of(settings: Settings) -> SearchOptions:
    """A vote that thinks in a dispute ends after two attempts and that thought, near enough."""
    search, policy, ctx = settings.search, settings.policy, settings.engine.ctx
    waits = settings.thinks_in_disputes and "thinking" in policy.route_names[1:]
    if not (waits and search.early_stop and ctx and (attempt := policy.max_rollout_tokens)):
        return search
    most = 2 * attempt + min(ctx, policy.thought_tokens + attempt)
    return replace(search, max_tokens=int(min(most, search.max_tokens or most)))


class Seen(NamedTuple):
    """A search, ended or open."""

    iterations: int
    tokens: int
    replayed: int = 0
    """Those of the tokens that cost no time."""
    is_settled: bool = False
    """Whether it ended before it reached a limit."""
    catch_up: int = 0
    """Tokens evaluated to go on from a replayed step. They take time, but are no progress."""

    @property
    def written(self) -> int:
        return self.tokens - self.replayed


@dataclass(eq=False)
class Course:
    """The searches of one run, by the position of their problem."""

    planned: int
    limits: SearchOptions
    team: Hashable = None
    """Runs that replay each other's steps have the same team."""
    label: str = ""
    ended: dict[int, Seen] = field(default_factory=dict)
    open: dict[int, Seen] = field(default_factory=dict)

    def add(self, record: Record) -> None:
        is_cut = record.stop_reason == "tokens"
        self.ended[record.index] = Seen(
            record.iterations,
            record.generated_tokens,
            record.replayed_tokens,
            not is_cut and record.iterations < self.limits.iterations,
        )
        self.open.pop(record.index, None)

    @property
    def left(self) -> int:
        return self.planned - len(self.ended)

    @property
    def seen(self) -> list[Seen]:
        return [*self.ended.values(), *self.open.values()]


class Estimate:
    """Follows each search as it goes on. Another thread may read the estimate meanwhile."""

    def __init__(self, courses: Sequence[Course]) -> None:
        self.courses = courses
        self.seconds_spent = 0.0
        """The time from the start to the last call of `watch`."""
        self._rows = 1
        self._started = time.monotonic()
        self._meters: dict[tuple[Course, int], Meter] = {}
        self._written = 0
        self._effort = 0.0

    @property
    def tokens_a_second(self) -> float:
        return self._written / self.seconds_spent if self.seconds_spent else 0.0

    def begin(self, rows: int) -> None:
        """Start the clock for a model with `rows` in its batch. The time to load it is left out."""
        self._rows, self._started = rows, time.monotonic() - self.seconds_spent

    def watch(self, course: Course, index: int, iterations: int, meter: Meter) -> None:
        """Every open meter is read, since the rollouts in flight have taken their time too."""
        self._meters[course, index] = meter
        course.open[index] = course.open.get(index, Seen(0, 0))._replace(iterations=iterations)
        busy = len({(each.team, place) for each, place in self._meters}) * course.limits.width
        for (each, place), its in self._meters.items():
            before = each.open[place]
            each.open[place] = now = before._replace(
                tokens=its.generated_tokens,
                replayed=its.replayed_tokens,
                catch_up=its.source.catch_up_tokens,
            )
            self._written += now.written - before.written
            self._effort += (now.written - before.written) * _slowness(min(self._rows, busy))
            self._effort += max(0, now.catch_up - before.catch_up)
        self.seconds_spent = time.monotonic() - self._started

    def add(self, course: Course, record: Record) -> None:
        meter = Meter(
            generated_tokens=record.generated_tokens, replayed_tokens=record.replayed_tokens
        )
        self.watch(course, record.index, record.iterations, meter)
        del self._meters[course, record.index]
        course.add(record)

    def seconds_left(self) -> float | None:
        """None until an iteration has been written."""
        known = [each for each in self.courses if any(s.iterations and s.tokens for s in each.seen)]
        if not (known and self._effort):
            return None
        teams: dict[Hashable, list[Course]] = {}
        for course in sorted(self.courses, key=lambda course: course.left):
            teams.setdefault(course.team, []).append(course)
        horizon = min(_HORIZON, max(course.limits.iterations for course in self.courses))
        tokens, busy = np.zeros(horizon), np.zeros(horizon)
        for leader, *followers in teams.values():
            for course in [leader, *followers]:
                share = 1.0 if course is leader else _written_share(course)
                alive, cost = _forecast(course, course if course in known else known[0], horizon)
                tokens += cost * share
                busy += alive * share * course.limits.width
        effort = tokens * _slowness(np.clip(busy, 1, self._rows))
        return float(effort.sum()) * self.seconds_spent / self._effort


def _slowness(rows: Any) -> Any:
    """What a token costs in a batch of so many rows."""
    return 1 + _BATCH_TOKENS / rows


def _written_share(course: Course) -> float:
    """The share of a run's tokens that the model wrote for it, as opposed to replayed ones."""
    seen = course.seen
    return sum(each.written for each in seen) / max(1, sum(each.tokens for each in seen))


def _forecast(course: Course, evidence: Course, horizon: int) -> tuple[Floats, Floats]:
    """For each further iteration, how many searches will make it, and their tokens."""
    limits, alive, tokens = course.limits, np.zeros(horizon), np.zeros(horizon)
    most = min(limits.iterations, horizon)
    ends, costs = _life_table(evidence, most)
    searches = [(seen, 1) for seen in list(course.open.values())]
    for seen, count in [*searches, (Seen(0, 0), max(0, course.left - len(searches)))]:
        done = min(seen.iterations, most)
        goes_on = np.cumprod(np.concatenate([[1.0], 1 - ends[done:]]))[:-1]
        room = (limits.max_tokens or math.inf) - seen.tokens
        cost = np.diff(np.minimum(costs[done:].cumsum(), max(0, room)), prepend=0)
        alive[: most - done] += count * goes_on * (cost > 0)
        tokens[: most - done] += count * goes_on * cost
    return alive, tokens


def _life_table(course: Course, most: int) -> tuple[Floats, Floats]:
    """For each iteration, the chance that a search ends with it, and its tokens.

    The evidence is pooled over iterations 1, 2, 3 to 4, 5 to 8 and so on.
    """
    ended, going = list(course.ended.values()), list(course.open.values())
    made, spent, _, is_settled, _ = np.array(ended + going).T
    # An open search is halfway through an iteration, on average.
    begun = np.maximum(made + np.repeat([0, 0.5], [len(ended), len(going)]), 1e-9)
    ends, costs = np.zeros(most), np.zeros(most)
    low, cost = 0, spent.sum() / begun.sum()
    while low < most:
        high = max(1, 2 * low)
        settled = np.sum(is_settled * (low < made) * (made <= high))
        guess = _TAIL / ((low + 1 + high) / 2)
        expected = _PRIOR_ENDS if course.limits.early_stop else 0
        chances = np.clip(made - low, 0, high - low).sum()
        ends[low:high] = (settled + expected) / (chances + _PRIOR_ENDS / guess)
        # A record gives a search's tokens in all, so they are spread evenly over its iterations.
        within = np.clip(begun - low, 0, high - low)
        tokens = np.sum(within * spent / begun) + _PRIOR_ITERATIONS * cost
        costs[low:high] = cost = tokens / (within.sum() + _PRIOR_ITERATIONS)
        low = high
    return ends, costs
