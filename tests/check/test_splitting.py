import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcts_cpu.check.splitting import split_steps

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n\n  \n"])
def test_lines_come_first(newline):
    steps = ["1. Add them. 2 + 3 = 5.", "2. Double it."]
    assert split_steps(newline.join(steps) + newline) == steps


@pytest.mark.parametrize(
    "steps",
    [
        ["1. Add them. 2 + 3 = 5", "2. Double it: 5 * 2 = 10"],
        ["1) 3x4=12", "2) 12:4=3", "3) 3+1=4"],
        ["1) 3 * (4 + 2) = 18", "2) 18 - (7 - 3) = 14"],
        ["(1) 3x4=12", "(2) 12:4=3"],
        ["Step 1: 1 + 1 = 2. Good.", "Step 2: 2 * 3 = 6"],
        ["1. We have 1 + 1 = 2. That is all.", "2. So 2 * 3 = 6."],
        ["My work:", "1. 3x4=12", "2. 12:4=3"],
    ],
)
def test_one_line_is_split_on_its_numbering(steps):
    assert split_steps(" ".join(steps)) == steps


@pytest.mark.parametrize(
    "steps",
    [
        ["It costs $2.50.", "Two cost 2 * 2.50 = 5.00."],
        ["Mr. Lee has 3 ft. of rope, i.e. 36 in.", "He cuts it."],
        ["3 - 2 = 1.", "1 + 1 = 2.", "2 * 4 = 8."],
        ["3x4=12;", "12:4=3"],
        ["There are 5! = 120 orders.", "Is that all?", "Yes!", "Done."],
        ["We add 1 + 2 + ... + 9 = 45.", "so it is 45"],
        [r"We get \(a = 1. b = 2\) here.", "Done."],
        ["1. Add 2 and 3.", "It is 5."],
    ],
)
def test_one_line_without_numbering_is_split_on_its_sentences(steps):
    assert split_steps(" ".join(steps)) == steps


@pytest.mark.parametrize(
    "maths",
    [
        "\\[\n2 + 3\n= 5\n\\]",
        "$$\n2 + 3 = 5\n$$",
        "\\begin{align*}\nx &= 1 \\\\\n&= 1\n\\end{align*}",
    ],
)
def test_display_maths_stays_in_one_step(maths):
    assert split_steps(f"Add them:\n{maths}\nDone.") == ["Add them:", maths, "Done."]


def test_a_number_on_its_own_line_joins_its_step():
    assert split_steps("Step 1:\n2 + 3 = 5\nStep 2:\nDone") == ["Step 1: 2 + 3 = 5", "Step 2: Done"]


def test_a_blank_solution_has_no_steps():
    assert split_steps(" \n\t") == []


pieces = [
    "1.",
    "2.",
    "1)",
    "2)",
    "Step 1",
    " ",
    " ",
    "\n",
    "$$",
    r"\[",
    r"\]",
    "Mr.",
    "=",
    ";",
    "(",
]


@seeded
@given(st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=25).map("".join))
def test_splitting_loses_only_white_space(solution):
    steps = split_steps(solution)
    assert "".join("".join(steps).split()) == "".join(solution.split())
    assert all(step and step == step.strip() for step in steps)


amounts = st.decimals(0, 999, places=2) | st.integers(0, 999)
sentences = st.builds("She pays {} + {} = {}.".format, amounts, amounts, amounts)


@seeded
@given(st.lists(sentences, min_size=1, max_size=6), st.sampled_from([" ", "\n"]), st.booleans())
def test_joined_steps_come_apart_again(steps, separator, numbered):
    if numbered:
        steps = [f"{number}. {step}" for number, step in enumerate(steps, 1)]
    assert split_steps(separator.join(steps)) == steps
