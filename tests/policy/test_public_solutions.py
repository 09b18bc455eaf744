"""Sound solutions from public data pass through the step rules, the loop detector and repair."""

import json
import re

import pytest
from step_splitting import split

from mcts_cpu.arithmetic import find_slip
from mcts_cpu.policy.formats import is_looping
from mcts_cpu.policy.options import PolicyOptions

pytestmark = pytest.mark.slow


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def loops(solution):
    return any(is_looping(solution[:end]) for end in range(1, len(solution) + 1))


@pytest.fixture(scope="module")
def right(data_dir):
    return [
        (row["problem"], solution)
        for row in rows(data_dir / "recorded_solutions.jsonl")
        for solution, is_right in zip(row["solutions"], row["correct"], strict=True)
        if is_right
    ]


def test_no_gsm8k_reference_is_taken_for_a_loop(data_dir):
    answers = [row["answer"] for row in rows(data_dir / "gsm8k_test.jsonl")]
    assert len(answers) == 1319
    assert [text for text in answers if loops(text) or loops(re.sub("<<.*?>>", "", text))] == []


def test_a_maths_models_solutions_fit_the_chat_style(right):
    cut_short = 0
    for _, solution in right:
        steps = split(solution, "chat")
        assert all(step.count("\\begin{") == step.count("\\end{") for step in steps)
        cut_short += loops(solution) or len(steps) >= PolicyOptions().max_depth
    assert cut_short / len(right) < 0.005


def test_repair_leaves_a_maths_models_right_solutions_alone(right):
    slips = []
    for problem, solution in right:
        earlier = f"{problem}\n\n"
        for step in split(solution, "chat"):
            slips += [slip.evidence] if (slip := find_slip(step, problem, earlier)) else []
            earlier += step
    assert slips == []
