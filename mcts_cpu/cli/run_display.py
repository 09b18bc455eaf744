"""What `run` prints: progress while it works, and the summary."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from textwrap import indent

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from mcts_cpu.cli.terminal import printable, say, warn
from mcts_cpu.cli.tree_display import one_line, tree_lines
from mcts_cpu.notation.number_words import counted
from mcts_cpu.problems import Problem
from mcts_cpu.runs.estimate import Course, Estimate, limits_of
from mcts_cpu.runs.formats import Outcome, Record, Summary
from mcts_cpu.runs.runner import Run
from mcts_cpu.runs.searcher import Job
from mcts_cpu.runs.summary import kind_of, unbroken_beginning
from mcts_cpu.search.solution import Solution

_SHOWN_CHARACTERS = 1000
_LOGGED_LINES = 20
"""How often progress is reported where there is no terminal to draw a bar on."""
_FIRST_ESTIMATE_SECONDS = 30
"""A line gives the time left after this long, and again whenever the time spent has doubled."""
_LONG_SECONDS = 8 * 3600


class Display:
    """A progress bar with `headline()` and the time left, and the lines that go above it."""

    def __init__(
        self,
        estimate: Estimate,
        deadline: float,
        headline: Callable[[], str],
        unit: str,
        *,
        verbose: bool = False,
        show_tree: bool = False,
    ) -> None:
        self._headline, self._unit = headline, unit
        self._warn_once = cache(warn)
        self._estimate, courses = estimate, estimate.courses
        self._deadline = deadline
        self._verbose = verbose
        self._show_tree = show_tree
        self._estimate_due: float = _FIRST_ESTIMATE_SECONDS
        self._total = sum(course.planned for course in courses)
        self._done = self._total - sum(course.left for course in courses)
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
        self._bar = self.progress.add_task(
            "", total=self._total, completed=self._done, caption=self
        )
        if self._done:
            self.note(f"Resuming: {self._done} of {self._total} {self._unit} are done.")

    def __str__(self) -> str:
        """The figures beside the bar."""
        left = self._estimate.seconds_left()
        time_left = f"{duration(left)} left" if left else ""
        pace = f"{self._estimate.tokens_a_second:,.0f} tokens/s"
        return ", ".join(filter(None, [self._headline(), pace, time_left]))

    def note(self, text: str) -> None:
        self._console.out(printable(text), highlight=False)

    def on_run(self, run: Run) -> None:
        if run.loaded.warning:
            self._warn_once(run.loaded.warning)

    def on_iteration(self, course: Course, job: Job, so_far: Solution) -> None:
        self._say_estimate()
        if self._verbose and so_far.history:
            self.note(_iteration_line(_name(course, job.problem.id), so_far))

    def on_outcome(self, course: Course, outcome: Outcome) -> None:
        record, tree = outcome
        name = f"Problem {_name(course, record.id)}"
        self._done += 1
        self.progress.advance(self._bar)
        if record.error:
            self.note(f"{name} failed: {record.error}")
        if record.is_ungraded:
            self.note(f"{name} is ungraded: its answer took too long to compare.")
        if not record.simulated:
            for repair in record.repairs:
                self.note(f"{name}, repaired: {repair}")
        if self._show_tree:
            text = "\n".join([name, *tree_lines(tree), ""])
            (self.note if sys.stdout.isatty() and self._console.is_terminal else say)(text)
        self._say_estimate()
        if self.progress.disable and self._done % -(-self._total // _LOGGED_LINES) == 0:
            self.note(f"{self._done}/{self._total} {self._unit}, {self}")

    def _say_estimate(self) -> None:
        spent = self._estimate.seconds_spent
        if spent < self._estimate_due or not (left := self._estimate.seconds_left()):
            return
        self._estimate_due = 2 * spent
        allowed = max(0, self._deadline - time.monotonic())
        text = f"At the pace of the first {duration(spent)}, about {duration(left)} are left"
        if left > allowed:
            text += f", of which the time limit allows {allowed / left:.0%}"
        elif left > _LONG_SECONDS and math.isinf(allowed):
            text += " (--time-limit 8h would stop sooner)"
        self.note(f"{text}.")


def accuracy_so_far(records: Sequence[Record]) -> str:
    """Easy problems end soonest, so an accuracy over all that have ended would run high."""
    first = unbroken_beginning(records)
    if not (graded := [record for record in first if record.correct is not None]):
        return ""
    accuracy = sum(bool(record.correct) for record in graded) / len(graded)
    return f"accuracy {accuracy:.1%} on the first {len(first)} ({kind_of(graded[0])})"


def print_first_problem(problem: Problem) -> None:
    """Show how the file was read, so that a misreading is seen before hours are spent on it."""
    text, end = problem.text, _SHOWN_CHARACTERS // 2
    text = f"{text[:end]} … {text[-end:]}" if len(text) > _SHOWN_CHARACTERS else text
    say(f"The first problem, as it was read:\n{indent(text, '  ')}", err=True)
    say(f"Its reference: {one_line(problem.answer or 'none, so it is not graded', 200)}", err=True)


def follow(run: Run, deadline: float = math.inf, **shown: bool) -> None:
    """Drive a run to its end or to the deadline, under a progress bar."""
    course = Course(len(run.plan.problems), limits_of(run.loaded.settings))
    for record in run.records:
        course.add(record)
    estimate = Estimate([course])
    estimate.begin(run.loaded.rows)
    headline = partial(accuracy_so_far, run.records)
    display = Display(estimate, deadline, headline, "problems", **shown)
    display.on_run(run)

    def on_iteration(_run: int, job: Job, so_far: Solution) -> None:
        estimate.watch(course, job.index, so_far.iterations, so_far.tree.state.prompt.meter)
        display.on_iteration(course, job, so_far)

    with display.progress:
        for outcome in run.outcomes(on_iteration, deadline):
            estimate.add(course, outcome.record)
            display.on_outcome(course, outcome)


def _name(course: Course, problem_id: str) -> str:
    return one_line(problem_id, 60) + (f" ({one_line(course.label, 40)})" if course.label else "")


def _iteration_line(name: str, so_far: Solution) -> str:
    last = so_far.history[-1]
    found, best = (one_line(n.state.answer or "none", 40) for n in (last.rollout.leaf, last.best))
    origin = (
        "revisit"
        if last.rollout.is_revisit
        else f"from depth {len(last.rollout.start.state.steps)}"
    )
    origin += f" ({one_line(last.rollout.branch.cause, 80)})" if last.rollout.branch else ""
    return (
        f"{name} iteration {so_far.iterations}: "
        f"{origin}, answer {found}, "
        f"reward {last.rollout.reward:.2f}, leading {best}, {last.generated_tokens} tokens"
    ) + "".join(f", repaired: {repair}" for repair in last.rollout.leaf.state.repairs)


def print_summary(summary: Summary, folder: Path) -> None:
    count, planned = summary.n, summary.options["n"]
    problems = (
        counted(count, "problem")
        if summary.complete
        else f"{count} of {counted(planned, 'problem')}"
    )
    options = summary.options
    subset = [options["split"], *options["subject"], *(f"level {n}" for n in options["level"])]
    data = ", ".join(filter(None, [summary.data, *subset]))
    say(f"\n{summary.model} on {data}, {problems}, {summary.strategy}")
    rows = _accuracy_rows(summary) if summary.graded else {}
    if blind := summary.without_reference:
        rows["No reference"] = f"{counted(blind, 'problem')}, solved blind and not graded"
    if summary.ungraded:
        rows["Ungraded"] = f"{counted(summary.ungraded, 'answer')}, too slow to compare"
    if summary.failed:
        rows["Failed"] = f"{summary.failed}, counted as wrong; problems.jsonl has the reasons"
    if summary.forced_share is not None:
        rows["Forced answers"] = f"{summary.forced_share:.0%}"
    rows["Tokens"] = (
        f"{summary.generated_tokens:,} generated, {summary.prompt_tokens:,} of prompts "
        f"evaluated, {summary.reused_tokens:,} reused"
    )
    place = f", layers on the {summary.layers_on}" if summary.layers_on else ""
    rows["Time"] = duration(summary.seconds) + place
    if summary.kernels:
        rows["Kernels"] = summary.kernels
    rows["Results"] = str(folder)
    for label, text in rows.items():
        say(f"  {label:<19}{text}")
    print_caveats([summary])


def print_caveats(summaries: Sequence[Summary]) -> None:
    if any(each.graded and each.kind == "answer-guided" for each in summaries):
        say(
            "Answer-guided: rollouts were rewarded against the reference answer, so this is what "
            "the search can find, not what it solves unaided (for that, use --reward vote)."
        )
    if any(each.simulated for each in summaries):
        say("Simulated: the stub stands in for a model, so these figures describe no real one.")
    for warning in dict.fromkeys(warning for each in summaries for warning in each.warnings):
        warn(warning)


def _accuracy_rows(summary: Summary) -> dict[str, str]:
    low, high = summary.accuracy_interval or (0, 0)
    first = summary.first_rollout_accuracy
    rows = {
        "Accuracy": f"{summary.accuracy:.1%} of {summary.graded}, {kind_of(summary)} "
        f"(95 % interval {low:.1%} to {high:.1%})",
        "First rollout": "ungraded" if first is None else f"{first:.1%} (blind)",
        "Any rollout right": f"{summary.found_accuracy:.1%}",
    }
    if summary.counting_accuracy is not None:
        last = summary.options["iterations"] - 1
        rows["Counting baseline"] = (
            f"{summary.counting_accuracy:.1%} (no model: try 0 to {last} against the reference)"
        )
    return rows


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 3 * 86400 else f"{seconds / 86400:.0f} days"
