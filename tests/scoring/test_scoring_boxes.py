import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcts_cpu.scoring import last_box


@pytest.mark.parametrize(
    ("text", "content"),
    [
        (r"so $\boxed{\frac{1}{\sqrt{2}}}$.", r"\frac{1}{\sqrt{2}}"),
        (r"\boxed{1} or rather \fbox{2}", "2"),
        (r"\boxed { 7 }", "7"),
        (r"\boxed{\{1, 2\}}", r"\{1, 2\}"),
        (r"\boxed{\left\{ x \right.}", r"\left\{ x \right."),
        (r"\boxed{1 \\}", r"1 \\"),
        (r"\boxed{x = \boxed{3}}", "3"),
        (r"\boxed{4}, then \boxed{12", "4"),
        (r"\boxed{4}, then \boxed{ \, }", "4"),
        (r"\boxed{never closed, then \boxed{5}", "5"),
        (r"} stray { braces \boxed{5}", "5"),
        (r"it is $\boxed 5$.", "5"),
        (r"it is \boxed -12.5.", "-12.5"),
        (r"\boxed\frac{1}{2} it is", r"\frac{1}{2}"),
        (r"\\boxed{8}", "8"),
        ("\\boxed{1,\n2}", "1,\n2"),
        (r"\boxed{\text{no}}", r"\text{no}"),
    ],
)
def test_the_last_complete_box_is_found(text, content):
    assert last_box(text) == content


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a box of 12",
        r"\boxed{12",
        r"\boxed{\frac{1}{2}",
        r"\boxed{1\}",
        r"\boxed{}",
        r"\boxed{\text{ }}",
        r"\boxed{\phantom{0}}",
        r"\boxed{\boxed{}}",
        r"use \boxed notation",
        r"\boxedeq{3}",
        r"\mbox{3}",
    ],
)
def test_unfinished_and_empty_boxes_are_no_answer(text):
    assert last_box(text) is None


def test_deep_nesting_is_read_in_one_pass():
    depth = 30_000
    assert last_box(r"\boxed{" * depth) is None
    assert last_box(r"\boxed{3}" + r"\boxed{" * depth + "}" * depth) == "3"


CONTENT = st.recursive(
    st.sampled_from(["1", "x", r"\{", r"\}", r"\pi", "-2.5", r"\\", "é", "a b"]),
    lambda inner: inner.map(r"\sqrt{{{}}}".format) | st.tuples(inner, inner).map("+".join),
    max_leaves=6,
)
PROSE = ["so ", "{", "}", "$", "\n", "12", r"\{", r"\frac", r"\boxed{}"]
BEFORE = st.lists(st.sampled_from([*PROSE, r"\boxed{", r"\boxed{9}"])).map("".join)
AFTER = st.lists(st.sampled_from(PROSE)).map("".join)


@settings(derandomize=True, deadline=None, database=None)
@given(BEFORE, CONTENT, AFTER)
def test_any_balanced_content_comes_back_whatever_surrounds_it(before, content, after):
    assert last_box(rf"{before}\boxed{{{content}}}{after}") == content


@settings(derandomize=True, deadline=None, database=None)
@given(CONTENT)
def test_a_box_cut_short_anywhere_is_no_answer(content):
    text = rf"\boxed{{{content}}}"
    assert {last_box(text[:end]) for end in range(len(text))} == {None}


@pytest.mark.slow
def test_every_recorded_solution_marked_correct_has_a_box(data_dir):
    lines = (data_dir / "recorded_solutions.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    right = [
        s for row in rows for s, ok in zip(row["solutions"], row["correct"], strict=True) if ok
    ]
    assert len(right) > 500
    assert all(last_box(solution) for solution in right)
