"""Compare the blind strategies at equal generated tokens, on the same problems.

Each arm runs once, to the largest budget and without stopping early. Smaller budgets, adaptive
stopping and other weights are then replayed from its trace, which is kept in --out.
"""

import json
from collections import defaultdict, deque
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import click

from mcts_cpu.cli.main import main
from mcts_cpu.cli.options import engine_options
from mcts_cpu.cli.terminal import say
from mcts_cpu.core.driver import drive
from mcts_cpu.core.reading import Selection
from mcts_cpu.errors import InputError
from mcts_cpu.files import write_json
from mcts_cpu.problems import Problem, load_problems, select_problems
from mcts_cpu.rewards import matches
from mcts_cpu.runs.statistics import paired_difference
from mcts_cpu.search.solution import Solution
from mcts_cpu.search.vote import Tally, is_safe
from mcts_cpu.settings import Settings
from mcts_cpu.solver import Solver
from mcts_cpu.strategies.mcts import checked_weight

ARMS: dict[str, dict[str, Any]] = {
    "greedy": {"strategy": "greedy"},
    "majority": {"strategy": "majority", "repair": True},
    "mcts": {},
}
CONFIDENCE_BANDS = (0.25, 0.5, 0.75, 1.0)


class Moment(NamedTuple):
    """A search after one iteration."""

    tokens: int
    correct: bool
    is_safe: bool
    confidence: float
    unsure: bool
    correct_if_weighted: bool
    """Had the same rollouts voted with the search's weights. Meant for the majority arm."""


Trace = list[Moment]

_weight = lru_cache(1024)(checked_weight)


def moment_of(so_far: Solution, reference: str) -> Moment:
    tally, weights = Tally(), defaultdict[str | None, float](float)
    for rollout, *_ in so_far.history:
        tally.add(rollout)
        if (state := rollout.leaf.state).answer is not None:
            weights[tally.pooled(state)] += _weight(state)
    return Moment(
        tokens=so_far.generated_tokens,
        correct=matches(so_far.answer, reference),
        is_safe=is_safe(tally.counts, tally.pooled(so_far.history[-1].best.state)),
        confidence=so_far.confidence or 0.0,
        unsure=so_far.unsure,
        correct_if_weighted=matches(max(weights, key=weights.__getitem__, default=None), reference),
    )


def traces_of(settings: Settings, problems: Sequence[Problem], path: Path) -> list[Trace]:
    key = repr((settings, [problem.id for problem in problems]))
    if not path.exists() or json.loads(path.read_bytes())["key"] != key:
        traces: list[Trace] = [[] for _ in problems]

        def record(index: int, so_far: Solution) -> None:
            traces[index].append(moment_of(so_far, problems[index].answer or ""))

        with Solver.of(settings) as solver:
            tasks = (solver.search(problem.text, problem.answer).run() for problem in problems)
            deque(drive(tasks, solver.engine, solver.parallel, record), maxlen=0)
        write_json(path, {"key": key, "traces": traces}, indent=None)
    stored = json.loads(path.read_bytes())["traces"]
    return [[Moment(*moment) for moment in trace] for trace in stored]


def replay(traces: Sequence[Trace], budget: int, *, stopping: bool = False) -> list[Moment]:
    """Where each search would have ended. The first rollout is always allowed."""

    def end(trace: Trace) -> Moment:
        affordable = [moment for moment in trace if moment.tokens <= budget] or trace[:1]
        return next((m for m in affordable if stopping and m.is_safe), affordable[-1])

    return [end(trace) for trace in traces]


def difference(first: Sequence[Moment], second: Sequence[Moment]) -> str:
    points = paired_difference([m.correct for m in first], [m.correct for m in second])
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * each for each in points))


def print_comparison(traces: dict[str, list[Trace]], budgets: Sequence[int]) -> None:
    greedy = replay(traces["greedy"], 0)
    say("| Arm | Tokens a problem | Accuracy | Against greedy | Against majority |")
    say("|---|---|---|---|---|")

    def row(name: str, ends: Sequence[Moment], majority: Sequence[Moment] = ()) -> None:
        tokens, accuracy = fmean(m.tokens for m in ends), fmean(m.correct for m in ends)
        gaps = [difference(ends, o) if o and o is not ends else "" for o in (greedy, majority)]
        say(f"| {name} | {tokens:.0f} | {accuracy:.1%} | {' | '.join(gaps)} |")

    row("greedy", greedy)
    row("greedy, repair", replay([trace[:1] for trace in traces["mcts"]], 0))
    for budget in budgets:
        majority = replay(traces["majority"], budget)
        weighted = [moment._replace(correct=moment.correct_if_weighted) for moment in majority]
        stopped = replay(traces["majority"], budget, stopping=True)
        row(f"majority, {budget}", majority)
        row(f"majority, weights, {budget}", weighted, majority)
        row(f"mcts, {budget}", replay(traces["mcts"], budget), majority)
        row(f"majority, stopping, {budget}", stopped)
        row(f"mcts, stopping, {budget}", replay(traces["mcts"], budget, stopping=True), stopped)


def print_calibration(ends: Sequence[Moment]) -> None:
    groups = {
        f"up to {high:.0%}": [m for m in ends if low < m.confidence <= high]
        for low, high in zip((-1, *CONFIDENCE_BANDS), CONFIDENCE_BANDS, strict=False)
    }
    groups["says unsure"] = [moment for moment in ends if moment.unsure]
    groups["does not"] = [moment for moment in ends if not moment.unsure]
    say("| Confidence | Problems | Accuracy |\n|---|---|---|")
    for name, group in groups.items():
        accuracy = f"{fmean(moment.correct for moment in group):.1%}" if group else ""
        say(f"| {name} | {len(group)} | {accuracy} |")


def nameless_problems(count: int) -> list[Problem]:
    """For the stub. They hold no digits, as the checker would look for those in its sums."""
    letters = str.maketrans("0123456789", "abcdefghij")
    return [Problem(str(n), f"Problem {n}".translate(letters), "7") for n in range(count)]


@click.command(help=__doc__)
@click.option("--data", help="Problems with answers. A stub needs none.")
@click.option("--n", default=200, show_default=True)
@click.option("--offset", default=0)
@click.option("--seed", default=0)
@click.option(
    "--budget",
    type=int,
    multiple=True,
    default=(160, 320),
    show_default=True,
    help="Generated tokens a problem; may be repeated.",
)
@click.option("--out", type=Path, default="results/runs/strategies", show_default=True)
@engine_options
def command(
    data: str | None, n: int, offset: int, budget: tuple[int, ...], out: Path, **options: Any
) -> None:
    source = load_problems(data).problems if data else nameless_problems(offset + n)
    problems = select_problems(source, Selection(n=n, offset=offset))
    if any(problem.answer is None for problem in problems):
        raise InputError("every problem needs a reference answer")
    if not data and not options["model"].startswith("stub"):
        raise InputError("a real model needs --data")
    out.mkdir(parents=True, exist_ok=True)
    traces = {}
    for name, arm in ARMS.items():
        settings = Settings.of(
            **options, **arm, iterations=32, max_tokens=max(budget), early_stop=False
        )
        path = out / f"{Path(settings.model).name}-{name}.json"
        traces[name] = traces_of(settings, problems, path)
    print_comparison(traces, sorted(budget))
    say()
    print_calibration(replay(traces["mcts"], max(budget), stopping=True))


if __name__ == "__main__":
    main(command)
