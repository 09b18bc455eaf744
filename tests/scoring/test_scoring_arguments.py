from decimal import Decimal
from fractions import Fraction

import pytest

from mcts_cpu.errors import InputError
from mcts_cpu.scoring import AnswerPool, counting_solves, is_correct, last_box
from mcts_cpu.scoring.boxes import ends_inside_box


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("12", 12),
        (r"\boxed{12}", 12.0),
        ("1/10", 0.1),
        ("0.0000001", 1e-7),
        (r"-\frac{1}{3}", Fraction(-1, 3)),
        ("2.5", Decimal("2.50")),
        (r"50\%", 0.5),
    ],
)
def test_a_number_may_stand_for_either_answer(text, number):
    assert is_correct(text, number) and is_correct(number, text)
    assert not is_correct(text, number + 1)


def test_no_prediction_is_a_wrong_one():
    assert is_correct(last_box("no box here"), "1") is False


@pytest.mark.parametrize(
    "wrong", [b"1", ["1"], True, 1j, float("nan"), float("inf"), Decimal("NaN")], ids=repr
)
def test_what_is_neither_text_nor_a_number_is_refused(wrong):
    with pytest.raises(InputError, match="the prediction"):
        is_correct(wrong, "1")
    with pytest.raises(InputError, match="the reference"):
        is_correct("1", wrong)


def test_a_reference_is_needed():
    with pytest.raises(InputError, match="the reference"):
        is_correct(None, None)


def test_counting_takes_a_number_as_its_reference_and_for_its_tries():
    assert counting_solves(3, 4) and not counting_solves(4, 4)
    with pytest.raises(InputError, match="tries"):
        counting_solves("3", "4")


@pytest.mark.parametrize("read", [last_box, ends_inside_box, AnswerPool().representative])
@pytest.mark.parametrize("wrong", [None, 12, b"12", ["12"]], ids=repr)
def test_only_text_is_read(read, wrong):
    with pytest.raises(InputError, match="must be text"):
        read(wrong)
