"""Reads a quiz's export: a row for each pupil, and a column for each question."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from mcts_cpu.marking.boxes import Boxes, box_text
from mcts_cpu.marking.export_columns import NoQuestions, find_columns
from mcts_cpu.marking.headings import Heading
from mcts_cpu.marking.matching import Question
from mcts_cpu.marking.names import Names, label_of
from mcts_cpu.marking.worksheet import Work, with_solution
from mcts_cpu.notation.units import find_unit
from mcts_cpu.problems.cells import Garbled, is_blank, plain_text
from mcts_cpu.problems.dates import readings_of
from mcts_cpu.problems.table import HeaderNames, Row, Table

_NAMES = ("name", "full name", "your name", "pupil", "student", "pupil name", "student name")
_OTHER_IDENTITIES = ("email", "email address", "username", "first name", "timestamp", "start time")
HEADER = HeaderNames(_NAMES + _OTHER_IDENTITIES)

_FIGURE = re.compile(r"\d+[.,]\d+")
_TOTALS = re.compile(
    r"(?:class |grand |overall |group )?(?:totals?|averages?|mean|median|sum)(?: score| marks?)?"
    r"|(?:points|marks) (?:possible|available)|max(?:imum|\.)? (?:points|marks?|score)"
    r"|out of|units?"
)
_BETWEEN_UNITS = re.compile(r"[\s()\[\]/²³]+|(?<=m)\^?[23]|\b(?:in|per)\b(?= )")


def read_export(table: Table, *, is_quiz: bool) -> list[Question]:
    """Each column that may be a question. One whose text differs between pupils gives several.

    `is_quiz` says that the table is one, even if no heading looks like maths.
    """
    columns, names = find_columns(table)
    is_class = names.columns or HEADER.score(table.header)
    has_maths = any(each.is_maths for each in columns)
    if not (is_class and has_maths or is_quiz and columns):
        raise NoQuestions(
            f"{table.source} has no column that is a question or a solution; "
            "head each question's column with its text or its number; "
            "or name the solutions with --solution-column"
        )
    pupils = list(_pupils(table, columns, names))
    if not pupils:
        raise NoQuestions(f"{table.source} has no pupil's row")
    questions = []
    for boxes in columns:
        variants: dict[str, list[Work]] = {}
        texts = [box_text(row.cells[boxes.text]) for row, _ in pupils if boxes.text is not None]
        usual = Counter(filter(None, texts)).most_common(1)
        for row, pupil in pupils:
            text = boxes.text is not None and box_text(row.cells[boxes.text])
            text = text or (usual[0][0] if usual else boxes.heading.text)
            work = Work("", text, (), author=pupil, row_number=row.number, sheet=table.sheet)
            with table.reading(row):
                variants.setdefault(text, []).append(_answered(work, boxes, row))
        for text, works in variants.items():
            heading = Heading(boxes.heading.number if len(variants) == 1 else "", text)
            has_answers = any(work.answer for work in works)
            questions.append(Question(heading, works, boxes.is_maths and not has_answers))
    return questions


def _pupils(table: Table, columns: list[Boxes], names: Names) -> Iterator[tuple[Row, str]]:
    """Leaves out totals, notes, and a row of units under the headings."""
    asked = [boxes.answer for boxes in columns if boxes.is_maths] or [b.answer for b in columns]
    others = [at for at in range(len(table.names)) if at not in asked]
    answered = [row for row in table.rows if any(not is_blank(row.cells[at]) for at in asked)]
    always = [at for at in others if all(not is_blank(row.cells[at]) for row in answered)]
    seen, labels = Counter[str](), {*others[:1], *names.columns}
    for row in table.rows:
        name = names.of(row)
        if any(_TOTALS.fullmatch(label_of(row.cells[at])) for at in labels):
            continue
        if row is table.rows[0] and names.columns and not name and _has_only_units(row):
            continue
        if all(is_blank(row.cells[at]) for at in asked):
            # In any language, a row of averages has figures, and lacks what every pupil's row has.
            has_figure = any(_FIGURE.fullmatch(plain_text(row.cells[at])) for at in others)
            if (
                not re.search(r"\w", name)
                or has_figure
                and any(is_blank(row.cells[at]) for at in always)
            ):
                continue
        seen[name := name or f"Row {row.number}"] += 1
        yield row, name + f" ({seen[name]})" * (seen[name] > 1)


def _has_only_units(row: Row) -> bool:
    words = _BETWEEN_UNITS.split(" ".join(plain_text(c) for c in row.cells if not is_blank(c)))
    return all(word in ("", "%", "°", "degrees") or find_unit(word) for word in words)


def _answered(work: Work, boxes: Boxes, row: Row) -> Work:
    key = "" if boxes.key is None else box_text(row.cells[boxes.key])
    work = replace(work, answer=key or None, column=boxes.answer, question=boxes.heading.number)
    answer = with_solution(work, _typed(row.cells[boxes.answer]))
    if boxes.working is None or answer.unreadable:
        return answer
    working = with_solution(work, _typed(row.cells[boxes.working])).steps
    is_repeated = working[-len(answer.steps) :] == answer.steps
    steps = working if is_repeated else working + answer.steps
    return replace(answer, steps=steps, answer_steps=len(answer.steps))


def _typed(cell: object) -> object:
    if len(readings := readings_of(cell)) == 1:
        return readings[0]
    if readings and not isinstance(cell, Garbled):
        return Garbled(plain_text(cell), f"a spreadsheet has made the date {cell} of the answer")
    return cell if box_text(cell) else None
