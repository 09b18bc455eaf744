"""What `smollm3-3b` and `granite-3.3-2b` wrote for some of the bundled problems."""

import json

import pytest
from paths import DATA
from step_splitting import split

from mcts_cpu.arithmetic import find_slip
from mcts_cpu.check.symbolic import check_symbolic
from mcts_cpu.policy.formats import is_looping
from mcts_cpu.policy.options import PolicyOptions
from mcts_cpu.scoring.boxes import boxed_answer

ROWS = [json.loads(line) for line in (DATA / "model_outputs.jsonl").read_text("utf-8").splitlines()]


def each(rows):
    return pytest.mark.parametrize("row", rows, ids=lambda row: f"{row['model']} {row['id']}")


def working(row):
    return "".join(step for step in row["steps"] if "<think>" not in step)


@each(ROWS)
def test_a_solution_fits_the_depth_and_no_step_cuts_a_formula(row):
    steps = split(working(row), "chat")
    assert 1 < len(steps) < PolicyOptions().max_depth
    assert all(
        step.count("\\[") == step.count("\\]") and step.count("$$") % 2 == 0 for step in steps
    )
    assert not any(step.strip().splitlines()[-1].startswith("#") for step in steps)
    assert not any(is_looping("".join(steps[:end])) for end in range(1, len(steps) + 1))
    assert boxed_answer("".join(row["steps"])) == row["answer"]


@each([row for row in ROWS if row["correct"]])
def test_a_right_solution_is_neither_repaired_nor_accused(row):
    steps = split(working(row), "chat")
    for at, step in enumerate(steps):
        assert find_slip(step, row["prompt"], row["prompt"] + "".join(steps[:at])) is None
    assert not check_symbolic(row["prompt"], steps).has_proven_error
