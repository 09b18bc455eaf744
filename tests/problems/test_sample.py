"""The bundled sample's form. The test_sample_* files recompute each of its answers."""

import json
from pathlib import Path

import pytest
import sympy

import mcts_cpu
from mcts_cpu.scoring import is_correct

SAMPLE = Path(mcts_cpu.__file__).parent / "problems" / "sample.jsonl"
ROWS = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
SUBJECTS = {
    "Algebra",
    "Counting & Probability",
    "Geometry",
    "Intermediate Algebra",
    "Number Theory",
    "Prealgebra",
    "Precalculus",
}


def each_problem_in(*subjects):
    numbers = [number for number, row in enumerate(ROWS, 1) if row["subject"] in subjects]
    return pytest.mark.parametrize("number", numbers)


def only(candidates):
    """Return the one candidate, so that a problem with several answers fails."""
    (candidate,) = candidates
    return candidate


def assert_is_answer(value, number):
    """Grade a recomputed value, or list of values, as a model's answer would be graded."""
    latex = ", ".join(map(sympy.latex, value if isinstance(value, list) else [value]))
    assert is_correct(rf"\boxed{{{latex}}}", ROWS[number - 1]["answer"]), latex


def test_there_are_a_hundred_distinct_numbered_problems():
    assert [row["id"] for row in ROWS] == [f"sample-{n:03}" for n in range(1, 101)]
    assert len({row["problem"] for row in ROWS}) == 100
    assert all(list(row) == ["id", "problem", "answer", "subject", "level"] for row in ROWS)


def test_the_first_ten_are_easy_and_every_stretch_is_a_mix():
    assert max(row["level"] for row in ROWS[:10]) <= 2
    assert {row["level"] for row in ROWS[:20]} == {1, 2, 3, 4, 5}
    for start in range(0, 100, 10):
        assert {row["subject"] for row in ROWS[start : start + 10]} == SUBJECTS


def test_few_answers_are_small_integers():
    assert sum(row["answer"].isdigit() and int(row["answer"]) < 50 for row in ROWS) <= 10
