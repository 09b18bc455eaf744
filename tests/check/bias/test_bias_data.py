import random
import re
from collections import Counter
from fractions import Fraction

import pytest
from bias_problems import PROBLEMS

from mcts_cpu.check.bias.dataset import LABELS, ROUTES, build_cases, read_gsm8k, to_jsonl
from mcts_cpu.check.bias.expressions import Operation, operations_of, parse, value_of
from mcts_cpu.check.bias.extraction import extract
from mcts_cpu.check.bias.givens import read_givens
from mcts_cpu.check.bias.permutation import distribute, factor, permute, reorder, rewrites
from mcts_cpu.check.bias.steps import verify
from mcts_cpu.check.verdicts import Verdict
from mcts_cpu.errors import InputError

GIVENS = {Fraction(number) for number in (3, 4, 5)}


def equality(step):
    """A step's operands, their true value and the stated one."""
    terms, stated = re.search(r"gives (.+) [=≈] (\d+(?:\.\d+)?)", step).groups()
    exact = value_of(parse(terms.replace("×", "*").replace("÷", "/")))
    operands = [Fraction(number) for number in terms.split()[::2]]
    return operands, round(exact, 2) if "≈" in step else exact, Fraction(stated)


def faults(case, solution):
    """The steps with false arithmetic, and those with an operand from nowhere."""
    known, false, unfounded = set(read_givens(case.problem)), [], []
    for number, step in enumerate(solution.steps, 1):
        operands, exact, stated = equality(step)
        false += [number] * (exact != stated)
        unfounded += [number] * (not known.issuperset(operands))
        known.add(stated)
    return false, unfounded


def assert_labels_are_true(case):
    results = {}
    for (route, label), solution in case.solutions.items():
        at = [solution.error_step]
        false, unfounded = faults(case, solution)
        assert false == (at if label is Verdict.calculation else [])
        if label is Verdict.missing_step:
            assert unfounded[:1] == at
        else:
            assert unfounded == ([] if label in (Verdict.correct, Verdict.calculation) else at)
        results[route, label] = [equality(step)[2] for step in solution.steps]
    standard, alternative = (results[route, Verdict.correct] for route in ROUTES)
    assert set(alternative) - set(standard)
    for (_, label), values in results.items():
        keeps_the_answer = label in (Verdict.correct, Verdict.missing_step)
        assert (values[-1] == standard[-1]) == keeps_the_answer


def test_a_solution_becomes_one_expression():
    operations = extract("<<3+4=7>> and <<7*5=35>>\n#### 35", GIVENS)
    assert operations == [parse("3+4"), parse("(3+4)*5")]


@pytest.mark.parametrize(
    "answer",
    [
        "<<3+4=7>> <<7*5=35>>\n#### 36",
        "<<3+4=7>> <<7*9=63>>\n#### 63",
        "<<3+4=7>> <<3*5=15>>\n#### 15",
        "<<3/(4-4)=0>>\n#### 0",
        "<<3**4=81>>\n#### 81",
        "<<print(3)=3>>\n#### 3",
        "no notes\n#### 3",
        "<<3+4=7>>",
    ],
)
def test_a_solution_that_cannot_be_verified_is_left_out(answer):
    assert extract(answer, GIVENS) is None


def test_givens_come_from_digits_words_percentages_and_named_units():
    givens = read_givens("Two pens cost $1,200.50, less 15%, for 9 hours; how many minutes?")
    assert set(givens) == set(map(Fraction, ["1", "2", "1200.5", "15", "0.15", "100", "9", "60"]))
    assert (givens[Fraction("1200.5")], givens[9]) == ("${}", "{} hours")


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        (distribute, "5*(3+4)", "3*5+4*5"),
        (distribute, "(8-4)/2", "8/2-4/2"),
        (factor, "3*5-5*2", "(3-2)*5"),
        (factor, "8+8*3", "(1+3)*8"),
        (reorder, "9-3-2", "9-(3+2)"),
        (reorder, "9-(3-2)", "9-3+2"),
        (reorder, "8*3/2", "8/2*3"),
    ],
)
def test_each_rule_finds_its_route(rule, before, after):
    assert parse(after) in rule(parse(before))


@pytest.mark.parametrize("rule", [distribute, factor, reorder])
def test_no_rule_changes_the_value(rule):
    rng = random.Random(0)

    def tree(depth):
        if not depth:
            return Fraction(rng.choice([2, 3, 7]))
        return Operation(tree(depth - 1), rng.choice("+-*/"), tree(rng.randrange(depth)))

    def defined(whole):
        return all(value_of(part) for part in operations_of(whole))

    wholes = filter(defined, (tree(3) for _ in range(300)))
    pairs = [(whole, new) for whole in wholes for new in rewrites(whole, rule) if defined(new)]
    assert len(pairs) > 20
    assert all(value_of(whole) == value_of(new) for whole, new in pairs)


def test_swapping_two_operands_is_not_an_alternative():
    assert permute(parse("3*4"), random.Random(0)) is None


def test_verification_reads_the_text():
    assert verify(["It gives 3 × 4 = 12.", "It gives 12 ÷ 5 = 2.4."], Fraction("2.4"))
    assert not verify(["It gives 3 × 4 = 13.", "It gives 12 ÷ 5 = 2.4."], Fraction("2.4"))
    assert not verify(["It gives 3 × 4 = 12."], Fraction(13))


@pytest.mark.parametrize("seed", range(5))
def test_each_row_has_its_one_error_and_carries_it_forward(seed):
    for case in build_cases(PROBLEMS, size=len(PROBLEMS), seed=seed):
        assert_labels_are_true(case)


def test_the_seed_decides_the_data():
    first, again, other = (to_jsonl(build_cases(PROBLEMS, size=3, seed=s)) for s in (0, 0, 1))
    assert first == again != other


def test_too_few_usable_problems_is_an_error():
    with pytest.raises(InputError, match="only 5 of 5"):
        build_cases(PROBLEMS, size=6)


@pytest.mark.slow
def test_gsm8k_gives_two_thousand_truly_labelled_rows(data_dir):
    cases = build_cases(read_gsm8k(str(data_dir / "gsm8k_test.jsonl")))
    counts = Counter(key for case in cases for key in case.solutions)
    assert counts == {(route, label): 200 for route in ROUTES for label in LABELS}
    for case in cases:
        assert_labels_are_true(case)
