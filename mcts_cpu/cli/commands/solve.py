"""`solve`: one problem whose answer nobody has."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcts_cpu.cli.options import flags
from mcts_cpu.cli.terminal import printable, say, warn
from mcts_cpu.cli.tree_display import one_line, tree_lines
from mcts_cpu.errors import InputError
from mcts_cpu.limits import MAX_PROBLEM_CHARACTERS, require_choice, require_number, require_problem
from mcts_cpu.settings import SOLVER_OPTIONS, Settings

if TYPE_CHECKING:
    from mcts_cpu.search.loop import Search
    from mcts_cpu.search.solution import Solution

_RUNNERS_UP = 4
_MOST_INPUT_BYTES = 5 * MAX_PROBLEM_CHARACTERS  # four for a character, and room for margins


@click.command("solve")
@click.argument("problem", required=False)
@flags(*SOLVER_OPTIONS)
@click.option("--time-limit", type=float, help="Give the best answer so far after these seconds.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--show-tree", is_flag=True, help="Print the tree, with visits and Q.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the search tree to this page.",
)
def command(
    problem: str | None,
    time_limit: float | None,
    as_json: bool,
    show_tree: bool,
    html: Path | None,
    **options: Any,
) -> None:
    """Solve PROBLEM, or the problem on standard input, with no reference answer.

    Ctrl-C gives the best answer so far. Put -- before a problem that begins with a minus sign.
    """
    from mcts_cpu.files import OutputFile
    from mcts_cpu.runs.records import describe_tree
    from mcts_cpu.solver import Solver

    require_choice("reward", options["reward"], ("vote", "askbd"))
    require_number("time-limit", time_limit, above=0)
    settings = Settings.of(**options)
    page = OutputFile(html, ".html") if html else None
    problem = require_problem(_read_problem() if problem in (None, "-") else problem or "")
    with Solver.of(settings) as solver:
        for warning in solver.warnings:
            warn(warning)
        search = solver.search(problem)
        try:
            with _showing_progress(search) as on_progress:
                solution = solver.finish(search, time_limit, on_progress)
        except KeyboardInterrupt:
            say("Stopped before any solution was finished.", err=True)
            raise
    if show_tree:
        say("\n".join([*tree_lines(describe_tree(solution, None)), ""]), err=as_json)
    if as_json:
        say(json.dumps(_as_json(solution)))
    else:
        _print(solution)
    if page:
        from mcts_cpu.report.page import solution_page

        name = solver.model.name if solver.model else settings.model
        page.write([solution_page(problem, solution, describe_tree(solution, None), name)])
        say(f"Wrote {page.path}", err=True)


def _read_problem() -> str:
    if sys.stdin.isatty():
        say("Type the problem, then end the input (Ctrl-D; on Windows Ctrl-Z, Enter).", err=True)
    data = sys.stdin.buffer.read(_MOST_INPUT_BYTES + 1)
    if len(data) > _MOST_INPUT_BYTES:
        raise InputError(f"the problem is over the limit of {MAX_PROBLEM_CHARACTERS:,} characters")
    try:
        return "\n".join(data.decode("utf-8-sig").splitlines())
    except UnicodeDecodeError:
        raise InputError("standard input is not UTF-8 text") from None


@contextmanager
def _showing_progress(search: "Search") -> Iterator[Callable[["Solution"], None]]:
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    console = Console(stderr=True)
    leading = "no answer yet"

    def status() -> str:
        done, tokens = len(search.history), search.meter.generated_tokens
        return f"{done}/{search.root.options.iterations} iterations, {tokens:,} tokens, {leading}"

    def update(so_far: "Solution") -> None:
        nonlocal leading
        if so_far.answer is not None:
            leading = printable(f"leading: {one_line(so_far.answer, 40)} ({_agreement(so_far)})")
        if not console.is_terminal:
            say(status(), err=True)

    if not console.is_terminal:
        yield update
        return
    with Live(
        console=console, get_renderable=lambda: Text(status()), refresh_per_second=2, transient=True
    ):
        yield update


def _as_json(solution: "Solution") -> dict[str, Any]:
    names = [*(each.name for each in fields(solution) if each.repr), "unsure", "rollouts"]
    alternatives = [each._asdict() for each in solution.alternatives]
    return {name: getattr(solution, name) for name in names} | {"alternatives": alternatives}


def _print(solution: "Solution") -> None:
    say(f"{solution.solution}\n")
    for repair in solution.repairs:
        say(f"Repaired: {repair}")
    if solution.answer is None:
        say("No answer: no solution reached one within the limits.")
    else:
        say(f"Answer: {solution.answer}")
        say(f"Agreement: {_agreement(solution)} independent solutions ({solution.confidence:.0%})")
        if runners_up := solution.alternatives[:_RUNNERS_UP]:
            listed = (f"{one_line(answer, 40)} ({share:.0%})" for answer, share in runners_up)
            say(f"Runners-up: {', '.join(listed)}")
            if runners_up[0].share > (solution.confidence or 0):
                say("A runner-up was given more often, but its solutions counted for less.")
        if solution.forced:
            say("Forced: the model was made to answer before it had finished its solution.")
        if solution.unsure:
            say("Unsure: too little of the search agreed. Check this answer before you use it.")
    say(f"Cost: {solution.rollouts} rollouts, {solution.generated_tokens:,} generated tokens")
    if solution.simulated:
        say("Simulated: the stub made this answer up without reading the problem.")


def _agreement(solution: "Solution") -> str:
    count = solution.independent_rollouts
    return f"{round((solution.confidence or 0) * count)} of {count}"
