"""Writes a table back with the marks in new columns."""

import csv
import re
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import count
from pathlib import Path
from typing import Any

from mcts_cpu.check.marking.marks import Mark
from mcts_cpu.errors import InputError
from mcts_cpu.files import replacing, require_writable
from mcts_cpu.problems.cells import cell_text, csv_safe, is_blank
from mcts_cpu.problems.table import Row, Table, name_key

_COLUMNS = ("status", "error_step", "error_type", "evidence", "steps_checked", "steps_total")
_ANSWER_COLUMNS = ("answer_found", "answer_check")
_XLSX_CELL_LIMIT = 32_767
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class MarkedFile:
    """Made before any checking, so that a place that cannot be written is refused at once."""

    def __init__(self, path: Path, source: Path, table: Table) -> None:
        self.path, self._source, self._table = path, source, table
        self._suffix = path.suffix.lower()
        if self._suffix not in (".xlsx", ".csv", ".tsv"):
            raise InputError(f"--out {path} must end in .xlsx, .csv or .tsv")
        if path.exists() and source.exists() and path.samefile(source):
            raise InputError(f"--out {path} is the file being checked; choose another name")
        require_writable(path)
        for row in table.body if self._suffix == ".xlsx" else ():
            if any(len(cell_text(cell)) > _XLSX_CELL_LIMIT for cell in row.cells):
                raise InputError(
                    f"{table.source}, row {row.number}: an XLSX cell holds at most "
                    f"{_XLSX_CELL_LIMIT:,} characters; give --out a .csv name"
                )

    def write(self, marks: Sequence[Mark], *, is_finished: bool = True) -> None:
        """Write every row of the table. Those without a mark get empty cells.

        Unfinished marks go beside an existing file, and not over it.
        """
        if not is_finished and self.path.exists():
            self.path = self.path.with_stem(f"{self.path.stem}-unfinished")
        names = _COLUMNS + (_ANSWER_COLUMNS if any(mark.answer for mark in marks) else ())
        added = {
            mark.work.row_number: [*_cells(mark)[: len(names)], mark.result.certainty]
            for mark in marks
        }
        added[self._table.header.number] = [self._unused(name) for name in (*names, "certainty")]
        with replacing(self.path) as partial:
            if self._suffix != ".xlsx":
                self._write_delimited(partial, added)
            elif self._table.sheet is None:
                self._write_new_workbook(partial, added)
            else:
                self._extend_workbook(partial, self._table.sheet, added)

    def _unused(self, name: str) -> str:
        taken = set(map(name_key, self._table.names))
        candidates = (f"{name}_{number}" if number > 1 else name for number in count(1))
        return next(candidate for candidate in candidates if name_key(candidate) not in taken)

    def _width(self) -> int:
        rows = (self._table.header, *self._table.body)
        return max(at for row in rows for at, cell in enumerate(row.cells, 1) if not is_blank(cell))

    def _grid(self, added: dict[int, list[object]]) -> Iterator[list[object]]:
        width, new = self._width(), len(added[self._table.header.number])
        yield from (list(row.cells) for row in self._table.preamble)
        rows: tuple[Row, ...] = (self._table.header, *self._table.body)
        for row in rows:
            marks = None if row.is_blank else added.get(row.number)
            yield [*row.cells[:width], *(marks or [None] * new)]

    def _write_delimited(self, path: Path, added: dict[int, list[object]]) -> None:
        separator = ";" if self._table.delimiter == ";" else ","
        # Without a byte-order mark, Excel does not read the file as UTF-8.
        with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
            writer = csv.writer(file, delimiter="\t" if self._suffix == ".tsv" else separator)
            writer.writerows([csv_safe(cell_text(c)) for c in row] for row in self._grid(added))

    def _write_new_workbook(self, path: Path, added: dict[int, list[object]]) -> None:
        from openpyxl import Workbook

        book = Workbook()
        for row, cells in enumerate(self._grid(added), 1):
            for column, value in enumerate(cells, 1):
                _fill(book.worksheets[0].cell(row, column), value)
        book.save(path)

    def _extend_workbook(self, path: Path, title: str, added: dict[int, list[object]]) -> None:
        """Add to a copy of the workbook, which keeps its other sheets, formats and formulas."""
        from mcts_cpu.problems.workbook import open_workbook

        book = open_workbook(self._source, rich_text=True)
        sheet, header = book[title], self._table.header.number
        merged = [area.max_col for area in sheet.merged_cells.ranges if area.max_row >= header]
        width = max([self._width(), *merged])
        for row, cells in added.items():
            for column, value in enumerate(cells, width + 1):
                _fill(sheet.cell(row, column), value)
        font: Any = sheet.cell(header, self._width()).font
        for column, name in enumerate(added[header], width + 1):
            sheet.cell(header, column).font = copy(font)
            _set_width(sheet, column, 60 if str(name).startswith("evidence") else 15)
        book.save(path)


def _set_width(sheet: Any, column: int, width: int) -> None:
    """Take a column out of the range that it is in, since to Excel an overlap is damage."""
    from openpyxl.utils import get_column_letter

    ranges = sheet.column_dimensions
    for letter, old in list(ranges.items()):
        old.reindex()
        if old.min <= column <= old.max:
            del ranges[letter]
            for first, last in ((old.min, column - 1), (column + 1, old.max)):
                if first <= last:
                    part = ranges[get_column_letter(first)] = copy(old)
                    part.index, part.min, part.max = get_column_letter(first), first, last
    ranges[get_column_letter(column)].width = width


def _cells(mark: Mark) -> list[object]:
    result, answer = mark.result, mark.answer
    verdict = None
    if answer:
        verdict = "not found" if answer.given is None else "right" if answer.is_right else "wrong"
    return [
        mark.status.value,
        result.error_step,
        result.error_type or ("final_answer" if mark.has_wrong_answer else None),
        mark.evidence,
        result.checked_steps,
        len(result.steps),
        answer.given if answer else None,
        verdict,
    ]


def _fill(cell: Any, value: object) -> None:
    """Store a number that a spreadsheet can hold exactly as a number, and all else as text."""
    text = cell_text(value)
    if not text:
        return
    if isinstance(value, int | float) and abs(value) < 1e15:
        cell.value = value
    else:
        cell.value = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        cell.data_type = "s"  # openpyxl takes text that starts with = for a formula.
        cell.quotePrefix = csv_safe(text) != text
