import re
from fractions import Fraction

import pytest

from mcts_cpu.notation.answer_units import is_unit, split_units
from mcts_cpu.notation.number_words import in_digits
from mcts_cpu.notation.numerals import (
    NUMERAL,
    have_decimal_commas,
    read_number,
    read_numeral,
    with_decimal_points,
    write_like,
)
from mcts_cpu.notation.typography import tidy
from mcts_cpu.notation.units import find_unit


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,250", "1250"),
        (r"10,\!080", "10080"),
        ("1 000.5", "1000.5"),
        (".25", "1/4"),
        ("3½", "7/2"),
        ("2 1/3", "7/3"),
        (r"2\dfrac{1}{3}", "7/3"),
    ],
)
def test_a_number_has_the_same_value_in_prose_and_as_an_answer(text, value):
    assert re.fullmatch(NUMERAL, text)
    assert read_numeral(text).value == read_number(tidy(text)) == Fraction(value)


def test_an_improper_fraction_makes_no_mixed_number():
    assert (read_numeral("2 5/3"), read_number("2 5/3")) == (None, None)
    assert read_number("5/3") == Fraction(5, 3)


@pytest.mark.parametrize("model", ["1,250", "7,5", "18.00", "3/4", r"\frac{5}{6}"])
def test_a_value_is_written_as_it_was_read(model):
    value = read_numeral(model).value if re.fullmatch(NUMERAL, model) else read_number(model)
    assert write_like(value, model) == model


def test_number_words_become_digits_but_a_pronoun_stays():
    assert in_digits("Each one has two hundred and six") == "Each one has 206"


def test_a_decimal_comma_is_told_from_a_grouping():
    assert with_decimal_points("2,5 or 2,500 or 1.000,50") == "2.5 or 2,500 or 1000.50"
    assert have_decimal_commas(["1.200", "2,5"])
    assert not have_decimal_commas(["1.200", "2,5", "0.5"])


def test_the_spellings_of_a_unit_agree():
    assert find_unit("Feet").size == 12 * find_unit("inches").size
    assert split_units("5 feet") == split_units(r"5 \text{ ft}") == ("5", {"ft^1"})


def test_a_marked_spelling_counts_in_one_place_only():
    assert find_unit("cups") and not is_unit("cups")
    assert not find_unit("in") and is_unit("in")
