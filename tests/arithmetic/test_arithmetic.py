import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcts_cpu.arithmetic import find_slip, judge_text
from mcts_cpu.errors import InputError

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def repaired(text, context=""):
    slip = find_slip(text, context)
    return text[: slip.start] + slip.replacement + text[slip.end :] if slip else text


@pytest.mark.parametrize(
    ("template", "wrong", "right"),
    [
        ("She has 5 * 11 = {} apples.", "50", "55"),
        ("3x4={}", "13", "12"),
        ("12:4={}", "4", "3"),
        ("2,5 · 3 = {}", "6,5", "7,5"),
        ("1,000 × 12 = {}", "11,000", "12,000"),
        ("20 ÷ 4 − 1 = {}", "5", "4"),
        ("5+3=8*2={}", "17", "16"),
        ("It costs $4.50 x 4 = ${}.", "20.00", "18.00"),
        ("He made $59-$60={}", "-$2", "-$1"),
        ("3 - 5 = {}", "2", "-2"),
        ("20% of 50 = {}", "15", "10"),
        ("2/3 of 90 = {}", "30", "60"),
        ("3/4 = {}%", "70", "75"),
        ("3/4 * 100 = {}%", "70", "75"),
        ("100% - 40% = {}%", "50", "60"),
        ("1/2 + 1/3 = {}", "2/5", "5/6"),
        ("2 1/2 + 1½ = {}", "5", "4"),
        ("6 ÷ 1/2 = {}", "3", "12"),
        (r"\[ \frac{{1}}{{2}} + \frac{{1}}{{3}} = {} \]", r"\frac{2}{5}", r"\frac{5}{6}"),
        (r"$2^{{10}} \cdot 10 = \boxed{{{}}}$", r"10,\!250", r"10,\!240"),
        (r"\(\sqrt{{49}} + 3! + \binom{{5}}{{2}} = {}\)", "24", "23"),
        (r"3 \text{{ cm}} \times 4 \text{{ cm}} = {} \text{{ cm}}^2", "14", "12"),
        ("x &= 3(4 + 1) \\\\\n&= {}", "16", "15"),
        ("11 pieces/house * 75 houses = {} pieces", "815", "825"),
        ("2 hours + 30 minutes = {} minutes", "140", "150"),
        ("160 men + 90 women = {} people", "260", "250"),
        ("three times twenty-one = {}", "60", "63"),
        ("- 5 + 3 = {}", "9", "8"),
        ("Step 2: 5 + 3 = **{}**", "9", "8"),
        ("So 5 + 3 = {}!", "9", "8"),
        ("The total is 5 + 3 = {}", "9", "8"),
        ("If he has 3 bags, then he has 3 * 4 = {} pens", "14", "12"),
        ("She sold 48/2 = <<48/2={}>>", "25", "24"),
        ("10 / 3 = {}", "4.5", "10/3"),
        (r"3\sqrt{{64}} = {}", "4", "24"),
        ("3√64 = {}", "5", "24"),
        ("2 500 + 300 = {}", "800", "2800"),
    ],
)
def test_a_false_result_is_replaced_in_its_own_style(template, wrong, right):
    assert repaired(template.format(wrong)) == template.format(right)
    assert find_slip(template.format(right)) is None


@pytest.mark.parametrize(
    "text",
    [
        "10/3 = 3.33",
        "2/3 = 0.66",
        "2/3 = 66.7%",
        "1/3 = 33%",
        "25/4 = 7 buses",
        "3.33 * 3 = 10",
        r"1/3 = 0.\overline{3}",
        r"22/7 \approx 3",
        "Rounded to the nearest hundred, 1234 + 5678 = 6900",
        "17 ÷ 5 = 3 remainder 2",
        "17/5 = 3 R2",
        "5+3=8*2=16",
        "2+3=5,4+4=8",
        "1.000 + 500 = 1.500",
        "1 000 + 500 = 1 500",
        "2 hours = 120 minutes",
        "3 * 20 minutes = 1 hour",
        "50 cents * 4 = $2",
        "3 quarters + 2 dimes = 95 cents",
        "90 + 45 = 2 hours 15 minutes",
        "1 hour 30 minutes + 45 minutes = 135 minutes",
        "2 million + 500,000 = 2.5 million",
        "5 * 12 = 5 dozen",
        "9:00 - 6:00 = 3 hours",
        "11 + 3 = 2 pm",
        "$50 + 10% = $55",
        "Then 2 + 2 = 5, a contradiction.",
        "Suppose that 2 + 2 = 5.",
        "Is 3 * 4 = 13?",
        "2 + 2 ≠ 5",
        "2 + 2 != 5",
        "2 + 2 <= 5",
        r"2 + 2 \not= 5",
        "2x + 3 = 11",
        "2 m + 3 = 11",
        "x - 3 + 4 = 11",
        "price + 3 + 4 = 11",
        "2 width + 10 = 30",
        "2 cars + 3 bikes = 14 wheels",
        "1 + 2 + ... + 9 + 10 = 55",
        r"1 + 2 + \cdots + 9 + 10 = 55",
        "f(3 + 4) = 9",
        r"\log_2 4 + 1 = 3",
        "sin 30 + 1 = 1.5",
        "|3 - 5| = 2",
        r"\lfloor 7/2 \rfloor + 1 = 4",
        r"(1,2) \cdot (3,4) = 11",
        r"5 + 4 = 2 \pmod 7",
        "In base 2, 1 + 1 = 10",
        "5_8 + 4_8 = 11_8",
        "half of 6 + 4 = 7",
        "3 packs of 4 + 2 = 14",
        "4 + 8 = 3 groups of 4",
        "5 / 2 = 2 and a half",
        "4 * 5 * 6 = 5!",
        "3 + 3 = 2 * 3",
        r"2 \cdot 3 = 2\sqrt{9}",
        "3 * 2 = 2y",
        r"AB\sqrt{2} = 10",
        r"\sqrt{50} \cdot \sqrt{50} = 50",
        "3/4 = 15 pupils",
        "12 * 12 = 12 * 10 + 12 = 144",
    ],
)
def test_what_may_be_true_is_never_altered(text):
    assert find_slip(text) is None


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("5 + 4 = 11", "Add 5 and 4 in base 8."),
        ("5 * 4 = 6", "Work modulo 7."),
        ("3 * 4 = 10", "Define a * b = 2a + b."),
        ("2(3) + 1 = 9", "Which of 3 and 4 solves 2x + 1 = 9?"),
        ("30 * 4 = 2 hours", "A lesson takes 30 minutes."),
    ],
)
def test_the_problem_can_change_what_an_equality_means(text, problem):
    assert find_slip(text) is not None
    assert find_slip(text, problem) is None


@pytest.mark.parametrize(
    "text",
    [
        "3√8 = 2",
        "4√81 + 1 = 4",
        "250 + 150 = 400 400 ÷ 8 = 50",
        "6 x 7 = 42 100 - 42 = 58",
        "12 x 10 = 120 120 x 3 = 360 360 + 5 = 365",
        "1 000 + 500 = 1 500 + 300 = 1 800",
    ],
)
def test_typing_that_has_two_meanings_holds_in_either(text):
    assert {claim.holds for claim in judge_text(text)} == {True}


def test_a_value_with_no_short_form_has_no_replacement():
    assert find_slip(r"\sqrt{2} + 1 = 7").replacement == ""


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9 = 1",
        "99999999! = 1",
        "(400!)! = 1",
        r"\binom{999999}{500000} = 1",
        "(" * 5000 + "1+1" + ")" * 5000 + " = 3",
        "-" * 5000 + "1+1 = 3",
        "9" * 20_000 + " + 1 = 3",
        "1+" * 20_000 + "1 = 3",
        "1/0 = 3",
        "0^0 = 3",
        "__import__('os').getpid() + 1 = 3",
    ],
    ids=lambda text: text[:12],
)
def test_what_is_too_large_or_undefined_is_left_unjudged(text):
    assert all(claim.holds is None for claim in judge_text(text))


def _combine(parts):
    (a, x), sign, (b, y) = parts
    if sign in ("/", "÷", "frac") and y == 0:
        sign = "+"
    if sign == "frac":
        return rf"\frac{{{a}}}{{{b}}}", x / y
    value = {"+": x + y, "-": x - y, "−": x - y}.get(sign)
    if value is None:
        value = x / y if sign in "/÷" else x * y
    return f"({a} {sign} {b})", value


signs = st.sampled_from(["+", "-", "−", "*", "×", "·", r"\times", "/", "÷", "frac"])
numbers = st.integers(0, 9999).map(lambda n: (str(n), Fraction(n)))
trees = st.recursive(numbers, lambda sub: st.tuples(sub, signs, sub).map(_combine), max_leaves=6)


@seeded
@given(st.tuples(trees, signs, trees).map(_combine))
def test_any_expression_equals_its_value(expression):
    text, value = expression
    assert [claim.holds for claim in judge_text(f"So {text} = {value}.")] == [True]


@seeded
@given(trees, trees, st.integers(2, 99))
def test_any_false_sum_is_given_its_exact_value(first, second, error):
    value = first[1] + second[1]
    (claim,) = judge_text(f"So {first[0]} + {second[0]} = {math.floor(value) + error}.")
    assert (claim.holds, claim.exact) == (False, value)


PIECES = (
    r"1 25 0 2,5 1,000 .5 ½ ² + - * / : ^ = = = ( ) { } % ! x $ \frac \sqrt << >> of is hours R"
)


@seeded
@given(st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]) | st.text(max_size=2), max_size=25))
def test_any_text_is_read_without_error(pieces):
    text = "".join(pieces)
    slip = find_slip(text)
    assert slip is None or 0 <= slip.start < slip.end <= len(text)


@pytest.mark.parametrize(
    ("earlier", "text"),
    [
        ("", "Check whether:\n\\[\n16 + 25 = 36\n\\]"),
        ("Let us verify that the triangle is right-angled.\n\n", "$$16 + 25 = 36$$"),
        ("A right angle needs\n\\[ 4^2 + 5^2 = 6^2 \\]\n\n", "\\[ 16 + 25 = 36 \\]"),
        ("The triangle has 36 dots.\n\n", "With two rows, 16 + 25 = 36."),
        ("", "The divisors of 50:\n- 1 ÷ 50 = 50\n- 2 ÷ 50 = 25"),
        ("", "10,000 * 10 = 1,00,000"),
    ],
)
def test_an_equation_whose_result_may_not_be_the_fault_is_not_rewritten(earlier, text):
    assert find_slip(text, "", earlier) is None


def test_an_equation_under_test_is_not_called_false():
    assert [claim.holds for claim in judge_text("Check whether:\n\\[ 16 + 25 = 36 \\]")] == [None]


def test_a_number_with_a_comma_missing_is_not_read_as_a_decimal():
    assert repaired("1,000 * 100 = $1000,000.") == "1,000 * 100 = $100,000."
    assert find_slip("1000 * 1000 = $1000,000.") is None


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("10,440,000/145,000 = 72", True),
        ("1,440,000/2 = 720,000", True),
        ("1,000,000/4 = 260,000", False),
        ("2 100/400 + 1 = 3.25", True),
    ],
)
def test_a_grouped_number_may_be_divided_with_a_slash(text, holds):
    assert [claim.holds for claim in judge_text(text, "")] == [holds]


@pytest.mark.parametrize("read", [find_slip, judge_text])
@pytest.mark.parametrize("arguments", [(None,), (b"2 + 2 = 5",), ("2 + 2 = 5", 4)], ids=repr)
def test_only_text_is_read(read, arguments):
    with pytest.raises(InputError, match="must be text"):
        read(*arguments)
