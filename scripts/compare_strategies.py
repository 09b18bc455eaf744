"""`python -m mcts_cpu compare`, with settings for a tiny model or the stub."""

import json
from pathlib import Path
from typing import Any

import click

from mcts_cpu.cli.commands import compare
from mcts_cpu.cli.main import main
from mcts_cpu.cli.options import engine_options
from mcts_cpu.errors import InputError
from mcts_cpu.files import OutputFile


def nameless_problems(count: int, path: Path) -> str:
    """For the stub. They hold no digits, as the checker would look for those in its sums."""
    letters = str.maketrans("0123456789", "abcdefghij")
    rows = ({"problem": f"Problem {n}".translate(letters), "answer": "7"} for n in range(count))
    OutputFile(path, ".jsonl").write(json.dumps(row) + "\n" for row in rows)
    return str(path)


@click.command(help=__doc__)
@click.option("--data", help="Problems with answers. A stub needs none.")
@click.option("--n", default=200, show_default=True)
@click.option("--offset", default=0)
@click.option("--seed", default=0)
@click.option(
    "--budget",
    type=int,
    multiple=True,
    default=(160, 320),
    show_default=True,
    help="Generated tokens a problem; may be repeated.",
)
@click.option("--out", type=Path, default="results/runs/strategies", show_default=True)
@engine_options
def command(budget: tuple[int, ...], **options: Any) -> None:
    if not options["data"]:
        if not options["model"].startswith("stub"):
            raise InputError("a real model needs --data")
        count = options["offset"] + options["n"]
        options["data"] = nameless_problems(count, options["out"] / "nameless.jsonl")
    options |= {"iterations": 32, "plot": options["out"] / "comparison.png"}
    given = [(name, value) for name, value in options.items() if value is not None]
    given += [("budget", each) for each in budget]
    words = [f"--{name.replace('_', '-')}={value}" for name, value in given]
    compare.command.main(words, standalone_mode=False)


if __name__ == "__main__":
    main(command)
