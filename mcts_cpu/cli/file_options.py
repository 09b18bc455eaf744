"""The options that say how to read a table and which rows to take, shared by `run` and `check`."""

from collections.abc import Callable
from typing import Any

import click

from mcts_cpu.cli.options import bundle

_OPTIONS = {
    "--split": "Split of a data set on the Hub.  [default: test, or its only split]",
    "--encoding": "Encoding of a text file, such as cp1252 or utf-16.  [default: UTF-8]",
    "--sheet": "Sheet of an XLSX workbook, when several hold a table.",
    "--problem-column": "Column of the problems.  [default: problem or question]",
    "--answer-column": "Column of the reference answers.  [default: answer]",
    "--id-column": "Column that identifies a row.  [default: id or unique_id]",
}

file_options: Callable[[Any], Any] = bundle(
    *(click.option(name, metavar="NAME", help=text) for name, text in _OPTIONS.items())
)
"""Named as the keyword arguments of `load_problems`."""

selection_options: Callable[[Any], Any] = bundle(
    click.option("--n", type=int, help="Take the first N problems.  [default: all]"),
    click.option("--offset", default=0, help="Skip this many problems first."),
    click.option("--subject", multiple=True, help="Keep this subject; may be repeated."),
    click.option("--level", type=int, multiple=True, help="Keep this level; may be repeated."),
    click.option("--shuffle", is_flag=True, help="Shuffle the problems before taking any."),
)
