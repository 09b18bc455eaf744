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
    context_column: str | None = option(
        None,
        "Columns whose text goes before the question, or none.",
        shown="passage, context, body, table",
        metavar="NAME,…",
        is_new=True,
    )
    choices_column: str | None = option(
        None,
        "Column of the multiple choices, or a column for each, or none.",
        shown="choices or options",
        metavar="NAME,…",
        is_new=True,
    )
    choice_answers: str | None = option(
        None,
        "Whether a number as the answer is a choice's value or its place.",
        shown="what fits",
        choices=("value", "from-0", "from-1"),
        is_new=True,
    )


@dataclass(frozen=True, kw_only=True)
class Selection(Options):
    n: int | None = option(None, "Take the first N problems.", shown="all", at_least=1)
    offset: int = option(0, "Skip this many problems first.", at_least=0)
    subject: tuple[str, ...] = option((), "Keep this subject; may be repeated.")
    level: tuple[int, ...] = option((), "Keep this level; may be repeated.")
    shuffle: bool = option(False, "Shuffle the problems before taking any.")

    @property
    def rows_needed(self) -> int | None:
        """How many rows at the start of a file hold the selection; None if any row may."""
        is_open = self.n is None or self.subject or self.level or self.shuffle
        return None if is_open else self.offset + (self.n or 0)
