"""The tables that `compare` prints."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from mcts_cpu.cli.terminal import say_table
from mcts_cpu.intervals import paired_difference
from mcts_cpu.runs.comparison.arms import Arm, Moment, Trace
from mcts_cpu.runs.comparison.figures import cost, full_cost, majority_at, pass_at, within
from mcts_cpu.runs.rollouts import RolloutRow


def print_arms(
    traces: Mapping[Arm, Sequence[Trace]], rivals: Mapping[str, Arm], budgets: Sequence[float]
) -> None:
    """Without budgets, the arms meet at the cost of the cheapest search, and at half of it."""
    searches = [arm for arm in traces if arm.strategy != "greedy"]
    least = min((full_cost(traces[arm]) for arm in searches), default=0)
    rows = []
    for budget in [*sorted(budgets or (least / 2, least)), float("inf")]:
        ends = {arm: within(its, budget) for arm, its in traces.items()}
        for arm in traces if budget == float("inf") else searches:
            sure = [end.correct for end in ends[arm] if not end.unsure]
            rows.append(
                {
                    "budget": "none" if budget == float("inf") else f"{budget:,.0f}",
                    "arm": str(arm),
                    "tokens": f"{cost(ends[arm]):,.0f}",
                    "accuracy": f"{fmean(end.correct for end in ends[arm]):.1%}",
                    **{
                        f"against {name}": ""
                        if rival == arm
                        else _difference(ends[arm], ends[rival])
                        for name, rival in rivals.items()
                    },
                    "sure": f"{len(sure) / len(ends[arm]):.0%}",
                    "right when sure": f"{fmean(sure):.1%}" if sure else "",
                }
            )
    say_table(rows)


def print_samples(samples: Mapping[str, Sequence[Sequence[RolloutRow]]]) -> None:
    rows = [
        {
            "route": route,
            "k": str(k),
            "tokens": f"{k * fmean(row.tokens or 0 for rows in problems for row in rows):,.0f}",
            "maj@k (blind)": f"{majority_at(k, problems):.1%}",
            "pass@k (answer-guided)": f"{pass_at(k, problems):.1%}",
        }
        for route, problems in samples.items()
        for k in range(1, len(problems[0]) + 1)
        if k <= 4 or k.bit_count() == 1 or k == len(problems[0])
    ]
    if rows:
        say_table(rows)


def _difference(first: Sequence[Moment], second: Sequence[Moment]) -> str:
    points = paired_difference([end.correct for end in first], [end.correct for end in second])
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * each for each in points))
