"""Fills the templates. Text reaches a page escaped or as JSON, never as markup."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from mcts_cpu.report import figures
from mcts_cpu.report.chart import Chart
from mcts_cpu.report.trees import CHECKED_STEPS, pack_tree
from mcts_cpu.report.typesetting import typeset, typeset_answer
from mcts_cpu.runs.records import Json
from mcts_cpu.runs.stored_run import StoredRun
from mcts_cpu.search.solution import Solution

_PACKAGE = "mcts_cpu.report"


def runs_page(runs: Sequence[StoredRun], on_tree: Callable[[], None] = lambda: None) -> str:
    """The report. `on_tree` is called after each tree, since checking them takes the time."""
    rows = figures.align(runs)
    curves = [figures.cost_curve(run) for run in runs]
    columns = [
        run.summary
        | {
            "number": column + 1,
            "name": run.path.resolve().name,
            "curve": curves[column],
            "versus_first": figures.lead_over_first(rows, column) if column else None,
        }
        for column, run in enumerate(runs)
    ]
    return _render(
        "runs.html",
        scripts=("dom.js", "tree.js", "problems.js"),
        runs=columns,
        changed_options=figures.changed_options(runs),
        breakdowns={field: figures.breakdown(runs, field) for field in ("subject", "level")},
        chart=Chart(curves),
        problems=[_problem(row, runs, on_tree) for row in rows],
    )


def solution_page(problem: str, solution: Solution, tree: Json, model: str) -> str:
    """The page of one problem that has no reference answer."""
    return _render(
        "solution.html",
        scripts=("dom.js", "tree.js", "solution.js"),
        model=model,
        solution=solution,
        search={
            "problem": typeset(problem),
            "answer": _answer(solution.answer),
            "alternatives": [[_answer(answer), share] for answer, share in solution.alternatives],
            "tree": pack_tree(problem, tree),
        },
    )


def _problem(row: figures.Row, runs: Sequence[StoredRun], on_tree: Callable[[], None]) -> Json:
    results: list[Json | None] = []
    most_steps = CHECKED_STEPS // sum(len(run.records) for run in runs)
    for run, record in zip(runs, row, strict=True):
        results.append(_result(run, record, most_steps) if record else None)
        if record:
            on_tree()
    first = next(record for record in row if record)
    return {name: first[name] for name in ("id", "subject", "level")} | {
        "source": first["problem"],
        "text": typeset(first["problem"]),
        "reference": _answer(first["reference"]),
        "differs": figures.differs(row),
        "results": results,
    }


def _result(run: StoredRun, record: Json, most_steps: int) -> Json:
    names = ("correct", "found", "error", "kind", "iterations", "generated_tokens")
    return {name: record[name] for name in names} | {
        "simulated": run.summary["simulated"],
        "answer": _answer(record["prediction"]),
        "tree": pack_tree(record["problem"], run.tree(record), most_steps),
    }


def _answer(answer: str | None) -> object:
    return ["none"] if answer is None else typeset_answer(answer)


def _render(template: str, scripts: Sequence[str], **values: object) -> str:
    assets = files(_PACKAGE) / "assets"
    style = (assets / "page.css").read_text("utf-8")
    script = "\n".join((assets / name).read_text("utf-8") for name in scripts)
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    page = _templates().get_template(template)
    return page.render(style=style, script=script, policy=policy, **values)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": "{:.1%}".format, "whole": "{:,.0f}".format}
    return environment


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
