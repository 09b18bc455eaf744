"""Runs a strategy on recorded rollouts in place of a model."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from mcts_cpu.core.driver import complete
from mcts_cpu.core.requests import BudgetSpent
from mcts_cpu.core.state import Policy, State, Step
from mcts_cpu.errors import InputError
from mcts_cpu.runs.comparison.arms import Arm, Moment, Trace
from mcts_cpu.runs.records import Json
from mcts_cpu.settings import Settings
from mcts_cpu.solver import Solver


@dataclass
class Recording:
    """One problem's independent rollouts along one route."""

    greedy: Json | None = None
    samples: list[Json] = field(default_factory=list)


class Store:
    """The graded problems that have every route, each with equally many samples of it.

    A search that stops early records more where it is unsure, and replaying all would flatter it.
    """

    def __init__(self, rows: Iterable[Json]) -> None:
        problems: dict[str, dict[str, Recording]] = {}
        for row in rows:
            if row["kind"] != "blind":
                raise InputError(
                    "an answer-guided run cannot be replayed; record with --reward vote"
                )
            if row["independent"] and row["correct"] is not None:
                recording = problems.setdefault(row["id"], {}).setdefault(row["route"], Recording())
                if row["greedy"]:
                    recording.greedy = row
                else:
                    recording.samples.append(row)
        self.routes = list(dict.fromkeys(route for each in problems.values() for route in each))
        self.problems = [each for each in problems.values() if len(each) == len(self.routes)]
        self.left_out = len(problems) - len(self.problems)
        if not self.problems:
            raise InputError("there is no rollout of a problem with a reference answer to replay")
        for route in self.routes:
            count = min(len(each[route].samples) for each in self.problems)
            for each in self.problems:
                del each[route].samples[count:]

    def samples(self, route: str) -> list[list[Json]]:
        return [each[route].samples for each in self.problems]

    def replay(self, arm: Arm) -> list[Trace]:
        if missing := set(arm.routes) - set(self.routes):
            raise InputError(f"--arm {arm}: the route {min(missing)} was not recorded")
        most = sum(len(self.problems[0][route].samples) + 1 for route in arm.routes)
        solver = Solver.of(Settings.of(model="stub", strategy=arm.strategy, iterations=most))
        traces = []
        for recordings in self.problems:
            policy = _Replay({route: recordings[route] for route in arm.routes}, arm)
            solution = complete(solver.search("A recorded problem", policy=policy).run(), None)
            traces.append(
                [
                    Moment(each.generated_tokens, policy.is_right(each.best.state), each.unsure)
                    for each in solution.history
                ]
            )
        return traces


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
        row = recording.greedy if draw is None else next(iter(recording.samples[draw:]), None)
        if row is None:
            raise BudgetSpent
        state.prompt.meter.generated_tokens += row["tokens"]
        self._grades[text := f"{state.prompt.route} {draw}"] = row["correct"]
        return Step(
            text=text,
            written=row["tokens"],
            logprob=row["logprob"],
            is_final=True,
            answer=None if row["vote"] is None else str(row["vote"]),
            is_forced=row["forced"],
            warning_signs=tuple(row["warning_signs"]),
        )

    def conclude(self, state: State) -> Step:
        raise InputError(
            f"--arm {self._arm} needs rollouts that were not recorded for every problem"
        )

    def is_right(self, state: State) -> bool:
        return self._grades[state.solution]
