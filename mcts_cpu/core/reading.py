"""The options of every command that reads a table."""

from dataclasses import dataclass
from typing import Any

from mcts_cpu.core.options import Options, option


def _named(help: str, shown: str | None = None) -> Any:
    return option(None, help, shown=shown, metavar="NAME")


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    split: str | None = _named("Split of a data set on the Hub.", "test, or its only split")
    encoding: str | None = _named("Encoding of a text file, such as cp1252 or utf-16.", "UTF-8")
    sheet: str | None = _named("Sheet of an XLSX workbook, when several hold a table.")
    problem_column: str | None = _named("Column of the problems.", "problem or question")
    answer_column: str | None = _named("Column of the reference answers.", "answer")
    id_column: str | None = _named("Column that identifies a row.", "id or unique_id")


@dataclass(frozen=True, kw_only=True)
class Selection(Options):
    n: int | None = option(None, "Take the first N problems.", shown="all", at_least=1)
    offset: int = option(0, "Skip this many problems first.", at_least=0)
    subject: tuple[str, ...] = option((), "Keep this subject; may be repeated.")
    level: tuple[int, ...] = option((), "Keep this level; may be repeated.")
    shuffle: bool = option(False, "Shuffle the problems before taking any.")
