"""`compare`: blind strategies side by side at equal tokens."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from mcts_cpu.cli.options import file_option, flags, folder_option
from mcts_cpu.cli.run_options import data_option, is_given, open_searcher
from mcts_cpu.cli.terminal import say, warn
from mcts_cpu.errors import InputError
from mcts_cpu.limits import require_number
from mcts_cpu.settings import RUN_OPTIONS

if TYPE_CHECKING:
    from mcts_cpu.runs.comparison.arms import Arm, Trace
    from mcts_cpu.runs.comparison.replay import Store
    from mcts_cpu.runs.comparison.saved import Comparison
    from mcts_cpu.runs.rollouts import RolloutRow
    from mcts_cpu.runs.stored_run import StoredRun


@click.command("compare")
@click.argument("sources", metavar="[STORE | SAVED...]", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--arm",
    "arms",
    multiple=True,
    metavar="STRATEGY[@ROUTES][:ITERATIONS]",
    help="Such as mcts@prose,program; may be repeated.  [default: greedy, majority and mcts]",
)
@click.option(
    "--against",
    "rivals",
    multiple=True,
    metavar="ARM",
    help="An arm to take differences from; may be repeated.  [default: greedy and majority]",
)
@click.option(
    "--budget",
    "budgets",
    type=int,
    multiple=True,
    help="Mean generated tokens a problem at which to compare; may be repeated.",
)
@file_option("--plot", "Accuracy against tokens.", "results/plots/comparison.png")
@folder_option(
    "--out",
    "The folder for the live runs; unfinished work in it resumes.",
    "results/runs/comparison",
)
@data_option
@flags(*RUN_OPTIONS, iterations=8)
def command(
    sources: tuple[Path, ...],
    arms: tuple[str, ...],
    rivals: tuple[str, ...],
    budgets: tuple[int, ...],
    plot: Path,
    out: Path,
    **options: Any,
) -> None:
    """Compare blind strategies at equal tokens: live, replayed from a STORE, or as SAVED.

    STORE is a blind run's folder, or a file from `export --format rollouts`. Of the options of a
    run, a replay takes --offset and --n. SAVED are the .json files of live comparisons, to join.
    """
    from mcts_cpu.cli.comparison_display import print_arms, print_samples
    from mcts_cpu.files import OutputFile
    from mcts_cpu.runs.comparison.arms import rivals_among
    from mcts_cpu.runs.comparison.plot import draw

    for budget in budgets:
        require_number("budget", budget, at_least=1)
    OutputFile(plot, ".png")
    if not sources:
        _refuse({"strategy", "reward", "step_reward"}, "--arm names each blind strategy")
        found = _live(arms, rivals, out, options)
    elif all(path.suffix.lower() == ".json" for path in sources):
        _refuse(options, "a saved comparison is shown as it was run")
        found = _saved(sources, arms)
    elif len(sources) == 1:
        _refuse(options.keys() - {"n", "offset"}, "a replay is of what was recorded")
        found = _replayed(sources[0], arms, options)
    else:
        raise InputError("give one store to replay, or the .json files of live comparisons")
    count, source = len(next(iter(found.traces.values()))), found.source
    kind = ["blind", found.kind, *["simulated"] * source.simulated]
    caption = f"{source.model} on {source.data}, n = {count}, {', '.join(kind)}"
    against = rivals_among(list(found.traces), rivals)
    say(f"{caption}\nDifferences are in points, paired by problem, with 95 % intervals.")
    print_arms(found.traces, against, budgets)
    if found.store:
        print_samples({route: found.store.samples(route) for route in found.store.routes})
    draw(found.traces, caption, plot)
    say(f"Plot: {plot}")


class _Findings(NamedTuple):
    kind: str
    source: "RolloutRow | Comparison"
    traces: dict["Arm", list["Trace"]]
    store: "Store | None" = None


def _refuse(options: Iterable[str], cause: str) -> None:
    if given := sorted(filter(is_given, options)):
        raise InputError(f"--{given[0].replace('_', '-')} does not apply: {cause}")


def _chosen(arms: Sequence[str], routes: Sequence[str]) -> list["Arm"]:
    from mcts_cpu.runs.comparison.arms import Arm, default_arms

    return [Arm.parse(arm, ",".join(routes)) for arm in arms] or default_arms(routes)


def _replayed(path: Path, arms: Sequence[str], options: dict[str, Any]) -> _Findings:
    from mcts_cpu.core.reading import Selection
    from mcts_cpu.runs.comparison.replay import Store
    from mcts_cpu.runs.rollouts import read_rollouts

    rows = read_rollouts(path)
    store = Store.of_part(rows, Selection(n=options["n"], offset=options["offset"]))
    traces = {arm: store.replay(arm) for arm in _chosen(arms, store.routes)}
    if store.left_out:
        warn(f"{store.left_out} of the problems lack a route or a grade, and are left out")
    return _Findings("replayed", rows[0], traces, store)


def _saved(paths: Sequence[Path], arms: Sequence[str]) -> _Findings:
    from mcts_cpu.runs.comparison.saved import Comparison

    comparison = Comparison.joined(paths, arms)
    return _Findings("live", comparison, comparison.traces())


def _live(
    arms: Sequence[str], rivals: Sequence[str], out: Path, options: dict[str, Any]
) -> _Findings:
    from mcts_cpu.policy.options import PolicyOptions
    from mcts_cpu.runs.comparison.arms import rivals_among, ungraded_problems
    from mcts_cpu.runs.comparison.replay import Store
    from mcts_cpu.runs.comparison.saved import Comparison
    from mcts_cpu.runs.rollouts import rollouts_of

    policy = PolicyOptions(routes=options["routes"], thinking=options["thinking"])
    options["width"] = options["width"] if is_given("width") else 1
    chosen = _chosen(arms, policy.filled_in(True).route_names)
    rivals_among(chosen, rivals)  # A wrong name must fail before hours of work.
    runs = _run_live(chosen, out, options)
    ungraded = set().union(*map(ungraded_problems, runs.values()))
    if len(ungraded) == len(next(iter(runs.values())).records):
        raise InputError("every problem has an answer that took too long to grade")
    if ungraded:
        warn(f"{len(ungraded)} of the problems have an ungraded answer, and are left out")
    comparison = Comparison.of(runs, ungraded)
    say(f"Saved: {comparison.save(out)}", err=True)
    fullest = max(runs, key=lambda arm: (arm.strategy == "majority", len(arm.routes)))
    store = Store(row for row in rollouts_of(runs[fullest]) if row.id not in ungraded)
    return _Findings("live", comparison, comparison.traces(), store)


def _run_live(
    arms: Sequence["Arm"], out: Path, options: dict[str, Any]
) -> dict["Arm", "StoredRun"]:
    from mcts_cpu.cli.run_display import follow
    from mcts_cpu.runs.plan import Plan
    from mcts_cpu.runs.resuming import fingerprint, require_same_plan
    from mcts_cpu.runs.run_folder import RunFolder
    from mcts_cpu.runs.runner import Run
    from mcts_cpu.runs.stored_run import StoredRun
    from mcts_cpu.runs.sweep.grid import file_name

    runs: dict[Arm, StoredRun] = {}
    with open_searcher(None) as searcher:
        for arm in arms:
            own = {"strategy": arm.strategy, "routes": arm.routes, "reward": "vote"}
            limit = {"iterations": arm.iterations} if arm.iterations else {}
            # The search repairs, so a vote that did not would be too weak a rival.
            repair = {"repair": arm.strategy != "greedy"} if options["repair"] is None else {}
            plan = Plan.of(options | own | limit | repair)
            if any(problem.answer is None for problem in plan.problems):
                raise InputError("every problem needs a reference answer")
            name = f"{fingerprint(plan.options)[:8]}-{len(plan.problems)}"
            folder = RunFolder(out / f"{file_name(str(arm))}-{name}")
            say(f"Running {arm} in {folder.path}", err=True)
            with folder.writing():
                require_same_plan(folder, plan)
                like = next((earlier.header for earlier in runs.values()), None)
                run = Run(plan, searcher, folder, like=like, steps=out / "steps")
                if plan.warning:
                    warn(plan.warning)
                follow(run)
                run.close()
            runs[arm] = StoredRun(folder.path)
    return runs
