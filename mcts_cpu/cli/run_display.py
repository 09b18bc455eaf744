"""What `run` prints: progress while it works, and the summary."""

import math
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from mcts_cpu.cli.terminal import printable, say, warn
from mcts_cpu.cli.tree_display import one_line, tree_lines
from mcts_cpu.notation.number_words import counted
from mcts_cpu.problems import Problem
from mcts_cpu.runs.records import Json, Outcome
from mcts_cpu.runs.runner import Run
from mcts_cpu.runs.summary import kind_of, unbroken_beginning
from mcts_cpu.search.solution import Solution

_SHOWN_CHARACTERS = 1000
_LOGGED_LINES = 20
"""How often progress is reported where there is no terminal to draw a bar on."""


class _Tally:
    """The figures beside the bar."""

    def __init__(self, earlier: list[Json], total: int) -> None:
        self.records = list(earlier)
        self._total = total
        self._earlier = len(earlier)
        self._started = time.perf_counter()
        self._open: dict[str, Solution] = {}

    def watch(self, problem: Problem, so_far: Solution) -> None:
        self._open[problem.id] = so_far

    def add(self, record: Json) -> None:
        self._open.pop(record["id"], None)
        self.records.append(record)

    def __str__(self) -> str:
        seconds = max(time.perf_counter() - self._started, 1e-9)
        fresh = self.records[self._earlier :]
        tokens = sum(record["generated_tokens"] for record in fresh)
        searches = list(self._open.values())
        tokens += sum(map(_tokens_now, searches))
        parts = [f"{tokens / seconds:,.0f} tokens/s"]
        # Easy problems end soonest, so an accuracy over all that have ended would run high.
        first = unbroken_beginning(self.records)
        if graded := [record for record in first if record["correct"] is not None]:
            accuracy = sum(record["correct"] for record in graded) / len(graded)
            kind = kind_of(graded[0])
            parts.insert(0, f"accuracy {accuracy:.1%} on the first {len(first)} ({kind})")
        if done := len(fresh) + sum(map(_budget_share, searches)):
            left = seconds / done * (self._total - self._earlier - done)
            parts.append(f"{duration(left)} left")
        return ", ".join(parts)


def _tokens_now(so_far: Solution) -> int:
    return so_far.tree.state.prompt.meter.generated_tokens


def _budget_share(so_far: Solution) -> float:
    """How near a search is to its limit of iterations or of tokens, from 0 to 1."""
    limits = so_far.tree.options
    tokens = _tokens_now(so_far) / (limits.max_tokens or math.inf)
    return max(tokens, so_far.iterations / limits.iterations)


class Display:
    """A progress bar, and the lines that go above it."""

    def __init__(
        self, total: int, done: int, caption: object, *, verbose: bool, show_tree: bool
    ) -> None:
        """`caption` is turned into text each time that the bar is drawn."""
        self._verbose = verbose
        self._show_tree = show_tree
        self._console = console = Console(stderr=True)
        self.progress = Progress(
            BarColumn(20),
            MofNCompleteColumn(),
            TextColumn("{task.fields[caption]!s}", markup=False),
            console=console,
            disable=not console.is_terminal,
            redirect_stdout=False,
            refresh_per_second=1,
        )
        self._bar = self.progress.add_task("", total=total, completed=done, caption=caption)

    def note(self, text: str) -> None:
        self._console.out(printable(text), highlight=False)

    def on_iteration(self, problem: Problem, so_far: Solution) -> None:
        if self._verbose and so_far.history:
            self.note(_iteration_line(problem, so_far))

    def on_outcome(self, outcome: Outcome) -> None:
        record, tree = outcome
        self.progress.advance(self._bar)
        if record["error"]:
            self.note(f"Problem {one_line(record['id'], 60)} failed: {record['error']}")
        if not record["simulated"]:
            for repair in record["repairs"]:
                self.note(f"Problem {one_line(record['id'], 60)}, repaired: {repair}")
        if self._show_tree:
            text = "\n".join([f"Problem {one_line(record['id'], 60)}", *tree_lines(tree), ""])
            (self.note if sys.stdout.isatty() and self._console.is_terminal else say)(text)


def print_first_problem(problem: Problem) -> None:
    """So that a misread file is seen before hours are spent on it."""
    text, end = problem.text, _SHOWN_CHARACTERS // 2
    text = f"{text[:end]} … {text[-end:]}" if len(text) > _SHOWN_CHARACTERS else text
    say(f"The first problem, as it was read:\n{indent(text, '  ')}", err=True)
    say(f"Its reference: {one_line(problem.answer or 'none, so it is not graded', 200)}", err=True)


def follow(run: Run, total: int, *, verbose: bool, show_tree: bool) -> None:
    """Drive a run to its end under a progress bar."""
    tally = _Tally(run.earlier_records, total)
    if tally.records:
        say(f"Resuming: {len(tally.records)} of {total} problems are done.", err=True)
    display = Display(total, len(tally.records), tally, verbose=verbose, show_tree=show_tree)

    def on_iteration(problem: Problem, so_far: Solution) -> None:
        tally.watch(problem, so_far)
        display.on_iteration(problem, so_far)

    with display.progress:
        for outcome in run.outcomes(on_iteration):
            tally.add(outcome.record)
            display.on_outcome(outcome)
            if display.progress.disable and len(tally.records) % -(-total // _LOGGED_LINES) == 0:
                display.note(f"{len(tally.records)}/{total} problems, {tally}")


def _iteration_line(problem: Problem, so_far: Solution) -> str:
    last = so_far.history[-1]
    found, best = (one_line(n.state.answer or "none", 40) for n in (last.rollout.leaf, last.best))
    origin = (
        "revisit"
        if last.rollout.is_revisit
        else f"from depth {len(last.rollout.start.state.steps)}"
    )
    return (
        f"{one_line(problem.id, 60)} iteration {so_far.iterations}: "
        f"{origin}, answer {found}, "
        f"reward {last.rollout.reward:.2f}, leading {best}, {last.generated_tokens} tokens"
    ) + "".join(f", repaired: {repair}" for repair in last.rollout.leaf.state.repairs)


def print_summary(summary: Json, folder: Path) -> None:
    count, planned = summary["n"], summary["options"]["n"]
    problems = (
        counted(count, "problem")
        if summary["complete"]
        else f"{count} of {counted(planned, 'problem')}"
    )
    options = summary["options"]
    subset = [options["split"], *options["subject"], *(f"level {n}" for n in options["level"])]
    data = ", ".join(filter(None, [summary["data"], *subset]))
    say(f"\n{summary['model']} on {data}, {problems}, {summary['strategy']}")
    rows = _accuracy_rows(summary) if summary["graded"] else {}
    if ungraded := count - summary["graded"]:
        rows["No reference"] = f"{counted(ungraded, 'problem')}, solved blind and not graded"
    if summary["failed"]:
        rows["Failed"] = f"{summary['failed']}, counted as wrong; problems.jsonl has the reasons"
    if summary["forced_share"] is not None:
        rows["Forced answers"] = f"{summary['forced_share']:.0%}"
    rows["Tokens"] = (
        f"{summary['generated_tokens']:,} generated, {summary['prompt_tokens']:,} of prompts "
        f"evaluated, {summary['reused_tokens']:,} reused"
    )
    place = f", layers on the {summary['layers_on']}" if summary["layers_on"] else ""
    rows["Time"] = duration(summary["seconds"]) + place
    rows["Results"] = str(folder)
    for label, text in rows.items():
        say(f"  {label:<19}{text}")
    print_caveats([summary])


def print_caveats(summaries: Sequence[Json]) -> None:
    if any(each["graded"] and each["kind"] == "answer-guided" for each in summaries):
        say(
            "Answer-guided: rollouts were rewarded against the reference answer, so this is what "
            "the search can find, not what it solves unaided (for that, use --reward vote)."
        )
    if any(each["simulated"] for each in summaries):
        say("Simulated: the stub stands in for a model, so these figures describe no real one.")
    for warning in dict.fromkeys(warning for each in summaries for warning in each["warnings"]):
        warn(warning)


def _accuracy_rows(summary: Json) -> dict[str, str]:
    low, high = summary["accuracy_interval"]
    rows = {
        "Accuracy": f"{summary['accuracy']:.1%} of {summary['graded']}, {kind_of(summary)} "
        f"(95 % interval {low:.1%} to {high:.1%})",
        "First rollout": f"{summary['first_rollout_accuracy']:.1%} (blind)",
        "Any rollout right": f"{summary['found_accuracy']:.1%}",
    }
    if summary["counting_accuracy"] is not None:
        last = summary["options"]["iterations"] - 1
        rows["Counting baseline"] = (
            f"{summary['counting_accuracy']:.1%} (no model: try 0 to {last} against the reference)"
        )
    return rows


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 3 * 86400 else f"{seconds / 86400:.0f} days"
