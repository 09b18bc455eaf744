"""Runs a strategy on recorded rollouts in place of a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from mcts_cpu.core.driver import complete
from mcts_cpu.core.reading import Selection
from mcts_cpu.core.requests import BudgetSpent
from mcts_cpu.core.state import Policy, State, Step
from mcts_cpu.errors import InputError
from mcts_cpu.runs.comparison.arms import Arm, Moment, Trace
from mcts_cpu.runs.rollouts import RolloutRow, attempts_in
from mcts_cpu.settings import Settings
from mcts_cpu.solver import Solver


@dataclass
class Recording:
    """One problem's independent rollouts along one route."""

    greedy: RolloutRow | None = None
    samples: list[RolloutRow] = field(default_factory=list)

    @property
    def votes(self) -> list[RolloutRow]:
        """A majority votes among these. They include the greedy solution, which favours it."""
        return [self.greedy, *self.samples] if self.greedy else self.samples


class Store:
    """The problems that have every route, and a grade for every rollout.

    A store may hold more rollouts for its hard problems. A search that ran out of rollouts would
    then learn that its problem is easy, so a replay stops every problem at the iteration where
    the first one runs out.
    """

    def __init__(self, rows: Iterable[RolloutRow]) -> None:
        by_problem: dict[str, list[RolloutRow]] = {}
        for row in rows:
            if row.kind != "blind":
                raise InputError(
                    "an answer-guided run cannot be replayed; record with --reward vote"
                )
            by_problem.setdefault(row.id, []).append(row)
        problems: dict[str, dict[str, Recording]] = {}
        ungraded = set()
        for row in chain.from_iterable(map(attempts_in, by_problem.values())):
            if row.correct is None:
                ungraded.add(row.id)
            recording = problems.setdefault(row.id, {}).setdefault(row.route, Recording())
            if row.greedy:
                recording.greedy = row
            else:
                recording.samples.append(row)
        # A search thinks only in disputes, and those alone would be no fair sample.
        if not all("thinking" in each for each in problems.values()):
            for each in problems.values():
                each.pop("thinking", None)
        self.routes = list(dict.fromkeys(route for each in problems.values() for route in each))
        self.problems = [
            each
            for id, each in problems.items()
            if len(each) == len(self.routes) and id not in ungraded
        ]
        self.left_out = len(problems) - len(self.problems)
        if not self.problems:
            raise InputError("there is no rollout of a problem with a reference answer to replay")

    @classmethod
    def of_part(cls, rows: Sequence[RolloutRow], part: Selection) -> "Store":
        ids = set(list(dict.fromkeys(row.id for row in rows))[part.offset : part.rows_needed])
        return cls(row for row in rows if row.id in ids)

    def samples(self, route: str) -> list[list[RolloutRow]]:
        count = min(len(each[route].votes) for each in self.problems)
        return [each[route].votes[:count] for each in self.problems]

    def replay(self, arm: Arm) -> list[Trace]:
        if missing := set(arm.routes) - set(self.routes):
            raise InputError(f"--arm {arm}: the route {min(missing)} was not recorded")
        most = max(sum(len(each[route].votes) for route in arm.routes) for each in self.problems)
        most = min(most, arm.iterations or most)
        solver = Solver.of(Settings.of(model="stub", strategy=arm.strategy, iterations=most))
        traces = []
        for recordings in self.problems:
            policy = _Replay({route: recordings[route] for route in arm.routes}, arm)
            solution = complete(solver.search("A recorded problem", policy=policy).run(), None)
            if solution.stop_reason == "tokens":
                most = min(most, solution.iterations)
            traces.append(
                [
                    Moment(each.generated_tokens, policy.is_right(each.best.state), each.unsure)
                    for each in solution.history
                ]
            )
        return [trace[:most] for trace in traces]


class _Replay(Policy):
    """Gives each recorded rollout as one step, so no search can branch inside it."""

    def __init__(self, recordings: dict[str, Recording], arm: Arm) -> None:
        self._recordings, self._arm = recordings, arm
        self._grades: dict[str, bool] = {}

    def start(self, problem: str) -> State:
        return State(replace(State(problem).prompt, route=self._arm.routes[0]))

    def routes(self, start: State) -> list[State]:
        routes = self._arm.routes if self._arm.routes[1:] else ()
        return [State(replace(start.prompt, route=route)) for route in routes]

    def next_step(self, state: State, draw: int | None) -> Step:
        recording = self._recordings[state.prompt.route]
        draws = recording.votes if self._arm.strategy == "majority" else recording.samples
        row = recording.greedy if draw is None else next(iter(draws[draw:]), None)
        if row is None:
            raise BudgetSpent
        state.prompt.meter.generated_tokens += row.tokens or 0
        self._grades[text := f"{state.prompt.route} {draw}"] = bool(row.correct)
        return Step(
            text=text,
            written=row.tokens or 0,
            logprob=row.logprob or 0.0,
            is_final=True,
            answer=None if row.vote is None else str(row.vote),
            is_forced=row.forced,
            warning_signs=tuple(row.warning_signs),
        )

    def conclude(self, state: State) -> Step:
        raise InputError(
            f"--arm {self._arm} needs rollouts that were not recorded for every problem"
        )

    def is_right(self, state: State) -> bool:
        return self._grades[state.solution]
