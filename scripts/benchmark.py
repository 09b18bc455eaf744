"""Measure the search beside what people would use instead, and print Markdown tables.

It needs a quiet machine. With --store it measures what users wait for, with a competent model,
in under an hour on two cores. Without, it times the engine on small models, in about 35 minutes
or 4 with --quick.
"""

import json
import shlex
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from mcts_cpu.cli.main import main
from mcts_cpu.cli.terminal import say
from mcts_cpu.errors import InputError
from mcts_cpu.files import replace

COUNT = click.IntRange(min=1)
WORKLOADS = ("small", "shape", "memory", "iterations", "help")
CONTESTANTS = ("product", "textbook", "reset", "bare", "server")


def _names(choices: tuple[str, ...]) -> Any:
    """Reads an option that may be repeated or hold commas, and means all when it is left out."""

    def read(context: click.Context, option: click.Option, given: tuple[str, ...]) -> list[str]:
        names = [name.strip() for each in given for name in each.split(",")] or choices
        return [click.Choice(choices).convert(name, option, context) for name in names]

    return read


@click.command(help=__doc__)
@click.option("--data", default="sample", help="Problems with answers.  [default: the sample]")
@click.option(
    "--store",
    type=click.Path(path_type=Path),
    help="Recorded rollouts of the model, which give the accuracy. Replaces --workload.",
)
@click.option(
    "--offset",
    type=click.IntRange(min=0),
    default=0,
    help="Skip this many of the store's problems, such as those that chose the settings.",
)
@click.option("--quick", is_flag=True, help="Fewer problems and iterations, and one round.")
@click.option("--repeats", type=COUNT, help="Rounds.  [default: 3]")
@click.option("--threads", type=COUNT, help="For every contestant.  [default: the cores]")
@click.option("--problems", type=COUNT, help="How many, in place of each workload's own count.")
@click.option(
    "--workload",
    "parts",
    multiple=True,
    callback=_names(WORKLOADS),
    help="small: the test model on --data. shape: scripted, on a 1.5B model's shape. memory, "
    "iterations, help: the product alone. Give several with commas.  [default: all]",
)
@click.option(
    "--contestants",
    multiple=True,
    callback=_names(CONTESTANTS),
    help=f"Of {', '.join(CONTESTANTS)}, with commas. The product always runs.  [default: all]",
)
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="NAME=VALUE",
    help="An option of the product, such as cache-type=q8_0. Rivals that have it get it too.",
)
@click.option("--server-args", default="", help="More for llama-server, such as --no-kv-unified.")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="A JSON file to write."
)
def command(
    data: str,
    store: Path | None,
    offset: int,
    quick: bool,
    repeats: int | None,
    threads: int | None,
    problems: int | None,
    parts: list[str],
    contestants: list[str],
    assignments: tuple[str, ...],
    server_args: str,
    out: Path | None,
) -> None:
    from bench import real, workloads
    from bench.results import Results, describe_machine
    from bench.rounds import Rounds
    from bench.tables import markdown

    changed = _read_options(assignments)
    options = {"threads": threads, **changed}
    if "model" in changed:
        changed["model"] = Path(changed["model"]).name
    results = Results(changed, describe_machine())
    program = shutil.which("llama-server")
    if "server" in contestants and not program:
        contestants.remove("server")
        results.notes.append("llama-server is not on the PATH, so it was not measured.")
    server_command = [program or "", *shlex.split(server_args)]
    if store:
        workload = workloads.workload_of(data, problems or 16, options)
        for figures in real.measure(workload, store, offset, contestants, server_command):
            if out:
                replace(out, [json.dumps(figures | {"machine": results.machine}, indent=1), "\n"])
        say("\n\n".join([real.markdown(figures), *results.notes]))
        return
    benchmark = Rounds(
        results=results,
        rivals=contestants,
        server_command=server_command,
        rounds=repeats or (1 if quick else 3),
        out=out,
    )
    sizes = workloads.QUICK if quick else workloads.FULL
    sizes = {
        name: size._replace(problems=problems or size.problems) for name, size in sizes.items()
    }
    try:
        if "small" in parts:
            small = workloads.small_workload(data, sizes["small"], options)
            benchmark.hold_contest("small", small, sizes["small"].reset_problems)
        if "shape" in parts:
            shape = workloads.shape_workload(sizes["shape"], options)
            benchmark.hold_contest("shape", shape, sizes["shape"].reset_problems)
        benchmark.probe(parts, options)
    finally:
        if results.contests or results.probes:
            say(markdown(results))


def _read_options(assignments: tuple[str, ...]) -> dict[str, Any]:
    from mcts_cpu.settings import Settings

    options, known = {}, Settings().flat()
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        name = name.strip("- ").replace("-", "_")
        if name not in known or not text:
            raise InputError(f"--set {assignment}: give NAME=VALUE, with one of {', '.join(known)}")
        options[name] = text
        with suppress(ValueError):
            options[name] = json.loads(text.lower())
    return options


if __name__ == "__main__":
    main(command)
