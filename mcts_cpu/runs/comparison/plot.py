"""Accuracy against generated tokens, a line for each arm."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy import linspace

from mcts_cpu.files import producing
from mcts_cpu.runs.comparison.arms import Arm, Trace
from mcts_cpu.runs.comparison.figures import cost, full_cost, within

_POINTS = 25


def draw(traces: Mapping[Arm, Sequence[Trace]], caption: str, path: Path) -> None:
    # Names are users' text, and a dollar sign in one starts no formula.
    with rc_context({"text.parse_math": False}), producing(path) as partial:
        figure = Figure(figsize=(8, 4.5), layout="constrained")
        figure.suptitle(textwrap.fill(caption, 90))
        axes = figure.subplots()
        for arm, its in traces.items():
            ends = [within(its, budget) for budget in linspace(0, full_cost(its), _POINTS)]
            accuracies = [fmean(end.correct for end in each) for each in ends]
            axes.plot(list(map(cost, ends)), accuracies, marker="o", markevery=[-1], label=str(arm))
        axes.set(xlabel="Generated tokens a problem, on average", ylabel="Accuracy", xlim=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.25)
        axes.legend(frameon=False)
        figure.savefig(partial, format="png", dpi=110)
