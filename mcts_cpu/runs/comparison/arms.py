"""An arm is a strategy on some routes. A trace follows its search of one problem."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from mcts_cpu.errors import InputError
from mcts_cpu.runs.stored_run import StoredRun
from mcts_cpu.settings import Settings


class Arm(NamedTuple):
    strategy: str
    routes: tuple[str, ...]
    iterations: int | None = None
    """Its own limit, in place of the one that all arms share."""

    @classmethod
    def parse(cls, text: str, default_routes: str) -> "Arm":
        name, colon, limit = text.rpartition(":")
        iterations = int(limit) if colon and limit.strip().isdecimal() else None
        strategy, _, routes = (text if iterations is None else name).partition("@")
        settings = Settings.of(
            strategy=strategy.strip(), routes=routes or default_routes, iterations=iterations
        )
        return cls(str(settings.strategy), tuple(settings.policy.route_names), iterations)

    def __str__(self) -> str:
        limit = f":{self.iterations}" if self.iterations else ""
        return f"{self.strategy}@{','.join(self.routes)}{limit}"


def default_arms(routes: Sequence[str]) -> list[Arm]:
    """The baselines and the search on the first route, then the vote and the search on all."""
    alone = [Arm(strategy, tuple(routes[:1])) for strategy in ("greedy", "majority", "mcts")]
    together = [Arm(strategy, tuple(routes)) for strategy in ("majority", "mcts")]
    return list(dict.fromkeys(alone + together))


def rivals_among(arms: Sequence[Arm], names: Sequence[str]) -> dict[str, Arm]:
    """The first arm that each name fits. A name may leave out the iterations, or the routes too."""
    rivals = {}
    for name in names or ("greedy", "majority"):
        fitting = (arm for arm in arms if f"{arm}:".startswith((f"{name}@", f"{name}:")))
        if rival := next(fitting, None):
            rivals[name] = rival
        elif names:
            raise InputError(f"--against {name} is none of the arms: {' '.join(map(str, arms))}")
    return rivals


class Moment(NamedTuple):
    """A search after one iteration."""

    tokens: int
    correct: bool
    unsure: bool


Trace = list[Moment]


def ungraded_problems(run: StoredRun) -> set[str]:
    """The ids of those in which some answer took too long to compare with the reference."""
    return {r.id for r in run.records if any(node.correct is None for node in run.tree(r).nodes)}


def traces_of(run: StoredRun, left_out: Container[str]) -> list[Trace]:
    traces = []
    for record in (each for each in run.records if each.id not in left_out):
        history = run.tree(record).history
        trace = [Moment(e.generated_tokens, bool(e.correct), e.unsure) for e in history]
        # The record also counts a rollout that --max-tokens cut short, and a failure as wrong.
        traces.append(
            [*trace, Moment(record.generated_tokens, bool(record.correct), record.unsure)]
        )
    return traces
