"""What `sweep` prints: progress and estimates while it works, and the table."""

import math
import time
from collections.abc import Sequence

from mcts_cpu.cli.run_display import Display, duration, print_caveats
from mcts_cpu.cli.terminal import say, say_table, warn
from mcts_cpu.cli.tree_display import one_line
from mcts_cpu.problems import Problem
from mcts_cpu.runs.records import Outcome
from mcts_cpu.runs.runner import Run
from mcts_cpu.runs.sweep.grid import Cell, shown
from mcts_cpu.runs.sweep.pace import common_count, seconds_left
from mcts_cpu.runs.sweep.rows import Row, by_kind, caption
from mcts_cpu.runs.sweep.sweeper import Sweep
from mcts_cpu.search.solution import Solution

_PATIENCE_SECONDS = 20
"""A first problem that takes longer than this gives an estimate from its iterations."""


class SweepDisplay(Display):
    def __init__(self, sweep: Sweep, deadline: float, *, verbose: bool, show_tree: bool) -> None:
        self._cells = cells = sweep.headway.values()
        self._most_iterations = sum(
            headway.left * cell.budgets[-1] for cell, headway in sweep.headway.items()
        )
        self._deadline = deadline
        self._label = ""
        self._cell_started = time.monotonic()
        self._has_estimated = False
        self._warned: set[str] = set()
        total, done = sum(cell.planned for cell in cells), sum(len(cell.done) for cell in cells)
        super().__init__(total, done, self, verbose=verbose, show_tree=show_tree)
        if done:
            self.note(f"Resuming: {done} of {total} searches are done.")

    def __str__(self) -> str:
        left = seconds_left(self._cells)
        return ", ".join(filter(None, [self._label, f"{duration(left)} left" if left else ""]))

    def on_cell(self, cell: Cell, run: Run) -> None:
        self._label, self._cell_started = one_line(cell.label, 40), time.monotonic()
        if (warning := run.model_warning) and warning not in self._warned:
            self._warned.add(warning)
            warn(warning)
        if self._verbose or self._show_tree:
            self.note(f"Run {cell.folder_name}")

    def on_iteration(self, problem: Problem, so_far: Solution) -> None:
        super().on_iteration(problem, so_far)
        seconds = time.monotonic() - self._cell_started
        if so_far.history and not self._has_estimated and seconds > _PATIENCE_SECONDS:
            self._has_estimated = True
            most = seconds / so_far.iterations * self._most_iterations
            self.note(
                f"First estimate: {duration(most)} for the whole grid; "
                "less as batches fill and searches stop early."
            )

    def on_outcome(self, outcome: Outcome) -> None:
        super().on_outcome(outcome)
        if sum(len(cell.done) for cell in self._cells) == 1:
            self.note(f"Estimate from one problem: {self._estimate()}.")
        self._has_estimated = True

    def on_round_end(self) -> None:
        most = max(cell.planned for cell in self._cells)
        done = common_count(self._cells)
        self.note(f"Every run has finished {done} of {most} problems; {self._estimate()}.")

    def _estimate(self) -> str:
        left, allowed = seconds_left(self._cells) or 0.0, self._deadline - time.monotonic()
        text = f"about {duration(left)} left for the whole grid"
        if left > allowed:
            return f"{text}, of which the time limit allows {max(allowed, 0) / left:.0%}"
        is_long = left > 8 * 3600 and math.isinf(allowed)
        return f"{text} (--time-limit 8h would compare on fewer problems)" if is_long else text


def print_table(rows: Sequence[Row]) -> None:
    say()
    for group in by_kind(rows):
        say(caption(group))
        say_table([_cells(row) for row in group])
    if any(row.is_prorated for row in rows):
        say("~ Read from a larger run, whose time is shared out by generated tokens.")
    if any(row.summary["failed"] for row in rows):
        say("Failed problems count as wrong; each run's problems.jsonl has the reasons.")
    print_caveats([row.summary for row in rows])


def _cells(row: Row) -> dict[str, str]:
    summary = row.summary
    interval = summary["accuracy_interval"] or ()
    return {
        **{name.replace("_", "-"): one_line(shown(v), 30) for name, v in row.values.items()},
        "iterations": str(row.iterations),
        "accuracy": _percent(summary["accuracy"]),
        "95 % interval": " to ".join(f"{bound:.0%}" for bound in interval),
        "first rollout": _percent(summary["first_rollout_accuracy"]),
        "counting": _percent(summary["counting_accuracy"]),
        "no reference": str(summary["n"] - summary["graded"] or ""),
        "failed": str(summary["failed"] or ""),
        "tokens": f"{summary['generated_tokens']:,}",
        "time": "~" * row.is_prorated + duration(summary["seconds"]),
    }


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"
