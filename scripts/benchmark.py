"""Measure the product beside what people would use instead, and print Markdown tables.

It needs a quiet machine, and takes about 35 minutes on two cores.
"""

import json
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mcts_cpu import files
from mcts_cpu.cli.main import main
from mcts_cpu.cli.terminal import say, warn
from mcts_cpu.errors import InputError

STORE = Path(__file__).parents[1] / "results" / "math_dev_rollouts.jsonl.gz"
PARTS = ("kernels", "busy", "product", "server", "textbook", "solve")
SERVER_SECONDS, TEXTBOOK_SECONDS = 420, 180
SOLVED_ALONE = 3


@click.command(help=__doc__)
@click.option("--data", default="sample", help="Problems with answers.  [default: the sample]")
@click.option("--problems", type=click.IntRange(min=1), default=16, show_default=True)
@click.option(
    "--store",
    type=click.Path(path_type=Path),
    default=STORE,
    help="Recorded rollouts of the model, which give the accuracy.  [default: smollm3-3b's]",
)
@click.option(
    "--offset",
    type=click.IntRange(min=0),
    default=0,
    help="Skip this many of the store's problems, such as those that chose the settings.",
)
@click.option(
    "--part",
    "parts",
    multiple=True,
    type=click.Choice(PARTS),
    default=PARTS,
    help="What to measure; may be repeated.  [default: all]",
)
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="NAME=VALUE",
    help="An option of the product, such as threads=4. Rivals that have it get it too.",
)
@click.option("--server-args", default="", help="More for llama-server, such as --no-kv-unified.")
@click.option(
    "--ik",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="ik_llama.cpp's llama-batched-bench, to run beside the kernels.",
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="A JSON file to write."
)
def command(out: Path | None, **options: Any) -> None:
    from bench.tables import markdown

    # The file is written after each part, so that a failure costs only its own minutes.
    for figures in measure(**options):
        if out:
            files.replace(out, [json.dumps(figures, indent=1), "\n"])
    say(markdown(figures))


def measure(
    data: str,
    problems: int,
    store: Path,
    offset: int,
    parts: Sequence[str],
    assignments: Sequence[str],
    server_args: str,
    ik: Path | None,
) -> Iterator[dict[str, Any]]:
    """The figures so far, after each part."""
    from bench import decoding, product, server, textbook
    from bench.contest import figures_of, needs_of
    from bench.ik import rates as ik_rates
    from bench.measuring import describe_machine, in_own_process
    from bench.workload import workload_of

    def is_next(part: str) -> bool:
        if part in parts:
            say(f"Measuring: {part}", err=True)
        return part in parts

    program = shutil.which("llama-server")
    if "server" in parts and not program:
        warn("llama-server is not on the PATH, so it is not measured")
    workload = in_own_process(workload_of, data, problems, _read_options(assignments))
    contestants: dict[str, Any] = {}
    figures: dict[str, Any] = {
        "model": workload.model.name,
        "kernels": workload.kernels,
        "threads": workload.settings.engine.threads,
        "machine": describe_machine(),
        "data": workload.source,
        "problems": len(workload.questions),
        "contestants": contestants,
    }
    if {"product", "server", "textbook"} & set(parts):
        ours, theirs, figures["replayed_problems"] = needs_of(workload, store, offset)
    if is_next("kernels"):
        figures["decoding"] = in_own_process(decoding.against_stock, workload)
        yield figures
        if ik:
            figures["ik"] = ik_rates(workload, ik)
    if is_next("busy"):
        figures["busy"] = in_own_process(decoding.beside_a_busy_process, workload)
    yield figures
    if is_next("product"):
        run = in_own_process(product.run, workload)
        contestants["product"] = figures_of(run, ours)
        figures["best_full_batch"] = in_own_process(decoding.best_full_batch, workload, run.depth)
        yield figures
    # The rivals are stopped in full flow, so they alone are spared a run's thin end.
    plain = workload.in_prose()
    if program and is_next("server"):
        # It is fastest with more slots than the product's default memory holds.
        doubled = replace(plain.doubled(), seconds=SERVER_SECONDS)
        run = in_own_process(server.run, doubled, [program, *shlex.split(server_args)])
        contestants["server"] = figures_of(run, theirs)
        yield figures
    if is_next("textbook"):
        run = in_own_process(textbook.run, replace(plain, seconds=TEXTBOOK_SECONDS))
        contestants["textbook"] = figures_of(run, theirs, rereads=True)
        yield figures
    if is_next("solve"):
        figures["solve"] = in_own_process(product.waits, workload.first(SOLVED_ALONE))
        yield figures


def _read_options(assignments: Sequence[str]) -> dict[str, Any]:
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
