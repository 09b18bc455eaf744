"""The options of `run`, all of which `sweep` takes too, and the command that resumes either."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mcts_cpu.cli.file_options import file_options, selection_options
from mcts_cpu.cli.options import bundle, engine_options, search_options

run_options: Callable[[Any], Any] = bundle(
    click.option(
        "--data",
        default="auto",
        show_default=True,
        help="math500, sample, a file, or a data set on the Hub.",
    ),
    selection_options,
    file_options,
    engine_options,
    click.option(
        "--reward",
        help="answer (guided by the reference), or blind: vote or askbd.  [default: answer]",
    ),
    click.option("--iterations", default=50, show_default=True, help="Most rollouts a problem."),
    search_options,
    click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        help="The results' folder; unfinished work in it resumes.  [default: new in results/runs]",
    ),
    click.option(
        "--log",
        type=click.Path(dir_okay=False, path_type=Path),
        default="results/log.csv",
        show_default=True,
        help="The CSV file that gets a row when the run completes.",
    ),
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Spread the problems over the workers of this Dask scheduler.",
    ),
    click.option("--verbose", is_flag=True, help="Log each iteration."),
    click.option("--show-tree", is_flag=True, help="Print each tree, with visits and Q."),
)


def is_given(name: str) -> bool:
    """Whether an option of the current command was typed, rather than left to its default."""
    source = click.get_current_context().get_parameter_source(name)
    return source == click.core.ParameterSource.COMMANDLINE


def command_again(program: str, out: Path) -> str:
    """The command that was given, with `out` as its folder."""
    context = click.get_current_context()
    is_on_path = shutil.which("python") == sys.executable
    words = ["python" if is_on_path else sys.executable, "-m", *program.split()]
    for option in context.command.params:
        name = option.name or ""
        if not is_given(name) or name == "out":
            continue
        value = context.params[name]
        if isinstance(value, bool):
            words.append((option.opts if value else option.secondary_opts)[0])
        else:
            for each in value if option.multiple else [value]:
                words += [option.opts[0], str(each)]
    words += ["--out", str(out)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
