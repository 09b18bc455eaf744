"""Finds the final answer in a pupil's work, which is rarely in a box, and grades it.

The reference decides only what kind of thing to look for, never which number is taken.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mcts_cpu.algebra import judge_answer
from mcts_cpu.arithmetic import judge_text
from mcts_cpu.notation.answer_units import FACTORS, is_unit
from mcts_cpu.notation.number_words import in_digits
from mcts_cpu.notation.numerals import NUMERAL, with_decimal_points
from mcts_cpu.notation.typography import ALL_VULGAR, FUNCTIONS
from mcts_cpu.problems.fields import marked_answer
from mcts_cpu.scoring import is_correct

_LONGEST_STATEMENT = 500
_STATEMENT_BREAK = re.compile(
    r"\n|(?<=[.!?;])(?<![MD][rs]\.)(?<!Mrs\.)\s+|\s(?=\(?(?i:check|verify)\b)"
)
_NUMBERING = re.compile(r"^\s*(?:step\s*\d+\s*[.:)]?|\d+\)|\d+\.(?=\s+\S)|[-*•](?=\s))\s*", re.I)
_SELF_CHECK = re.compile(r"\W*(?:(?:to|i|we|double)[ -])?(?:check|verif|proof|probe)", re.I)
_LABEL = re.compile(r"\b(?:answer|ans|result)\b(?:\s+is)?[\s*:=.]*|^A:", re.I)
_REASON = re.compile(
    r"\b(?:because|since|instead of)\b|(?:,|\band) not\b|\s\((?=[^\W\d_]{2})", re.I
)
_CONCLUSION = re.compile(
    r"\b(?:so|therefore|thus|hence|then|which is|that is|round(?:s|ed))\b"
    r"|^(?:since|because)\b.*?, ",
    re.I,
)
_EQUALS = re.compile(rf"=>?|->|[≈→⇒]|\\approx|\bequals(?=\W*(?:{NUMERAL}))")
_ASIDE = re.compile(
    r"\s\((?=[^()]*\d\s*[-+x×*/:÷]\s*\d)[^()]*\)[\s.!]*$|<<[^<>]*>>|(?<=\d )\d+-(?=[a-z]{3})"
)
_WORD = re.compile(
    rf"(?<![\\a-zA-Z])(?!(?:sqrt|pi|{FUNCTIONS})\b)"
    r"(?:(?:[a-zA-Z]|[A-Z][-&])[a-zA-Z]+|[aI](?= [a-zA-Z]{2}))"
    rf"(?:['’]s)?(?:\^?[23]\b(?<=m.)|\^[23]|[²³])?"
    r"(?: ?/ ?[a-z]+(?:\^2|²)?| (?:squared|cubed|per (?:hour|minute|second))\b)?"
    rf"|[^\W\d_a-zA-Zπ{ALL_VULGAR}²³]+[a-z]*"
)
_MARKUP = re.compile(r"\\[()\[\]]|\*\*|\\(?:text|mathrm)\s*\{([^{}]*)\}")
_ONE_LETTER_UNIT = re.compile(r"(?<=\d) ?[cghlmpst]$", re.I)
_THREE_PLACES = re.compile(r"\d(?:\.\d{3})+(?:,\d+)?(?!\d)|\d,\d{3}(?!\d)")
_SPELT_OUT = {"m": "metres", "g": "grams", "l": "litres", "h": "hours", "s": "seconds", "p": ""}
_REMAINDER = re.compile(r"(?<=\d)\s*(?:remainder|rem\.?|rest|r)\s*(?=\d)", re.I)
_NUMBER = re.compile(NUMERAL)
_WITH_EXPONENT = re.compile(r"(?<![\w.,])(\d+(?:[.,]\d+)?)[eE]([-+]?\d{1,2})(?![\w.])")
_LETTER_E = re.compile(r"(?<![a-z])e(?![a-z]|\.g)", re.I)
_OPERATION = re.compile(r"[\d)]\s*(?:[-+x×*·:÷]|\\times|\\cdot|\\div)\s*[\d($]")


@dataclass(frozen=True)
class FinalAnswer:
    given: str | None
    """What the pupil concluded; None if the work reaches no answer."""
    expected: str
    is_right: bool
    fault: str = ""
    """What is amiss with an answer of the right value, such as "not simplified"."""


@dataclass(frozen=True)
class _Quantity:
    value: str
    unit: str = ""

    def __str__(self) -> str:
        return f"{self.value} {self.unit}".strip()

    @property
    def digits(self) -> str:
        return re.sub(r"\D", "", self.value)


def grade_final_answer(
    problem: str, steps: Sequence[str], expected: str, *, decimal_commas: bool = False
) -> FinalAnswer:
    """`decimal_commas` says that the work comes from where `1.250` is 1250, and `1,250` is not."""
    answer = _grade(problem, steps, expected, decimal_commas)
    if answer.is_right or answer.fault or not _has_exponent(expected, problem):
        return answer
    rewritten = _WITH_EXPONENT.sub(_in_standard_form, expected)
    return replace(_grade(problem, steps, rewritten, decimal_commas), expected=expected)


def _has_exponent(expected: str, problem: str) -> bool:
    """A spreadsheet's `5.6E+01` may be 56, unless the problem has such a letter of its own."""
    if not _WITH_EXPONENT.search(expected):
        return False
    return not _LETTER_E.search(_WITH_EXPONENT.sub("", problem))


def _in_standard_form(number: re.Match[str]) -> str:
    """Not as a decimal, since the key's form is what "in standard form" is held against."""
    return rf"{number[1].replace(',', '.')} \times 10^{{{int(number[2])}}}"


def _grade(problem: str, steps: Sequence[str], expected: str, decimal_commas: bool) -> FinalAnswer:
    if marked := marked_answer("\n".join(steps).strip()):
        steps = [marked]
    if answer := judge_answer(problem, steps, expected):
        # The scorer reads more of LaTeX, and has the last word on a marked answer's value.
        is_right = answer.is_right
        if marked and not (is_right or answer.fault):
            is_right = _same(problem, marked, expected)
        return FinalAnswer(marked or answer.given, expected, is_right, answer.fault)
    if marked:
        return FinalAnswer(marked, expected, _same(problem, marked, expected))
    statements = _statements(steps)
    if not statements:
        return FinalAnswer(None, expected, False)
    if not _NUMBER.search(expected) or _REMAINDER.search(expected):
        return _grade_words(statements[-1], expected)
    given = _final_quantity(problem, statements, several=_is_several(expected))
    if given is None:
        return FinalAnswer(None, expected, False)
    readings = [given]
    if decimal_commas or _groups_with_points(steps[-1]):
        readings.append(_THREE_PLACES.sub(lambda m: m[0].replace(".", "").replace(",", "."), given))
    return FinalAnswer(given, expected, any(_same(problem, each, expected) for each in readings))


def _groups_with_points(step: str) -> bool:
    """Whether a sum is right only if its result is read the German way: 850 + 400 = 1.250."""
    results = ((c.equality.left.value, c.equality.right.numbers) for c in judge_text(step))
    return any(
        n.numeral and n.numeral.alternative == value for value, numbers in results for n in numbers
    )


def _statements(steps: Sequence[str]) -> list[str]:
    """The sentences up to the one labelled as the answer, less any checking of it."""
    lines = (_NUMBERING.sub("", line) for step in steps for line in step.splitlines())
    parts = (part for line in lines for part in _STATEMENT_BREAK.split(line))
    plain = (_MARKUP.sub(r" \1 ", part[-_LONGEST_STATEMENT:]).strip() for part in parts)
    statements = [text for text in plain if text and not _SELF_CHECK.match(text)]
    for at in reversed(range(len(statements))):
        *before, after = _LABEL.split(statements[at])
        if before and _NUMBER.match(after.lstrip("$€£-− ")):
            return [*statements[:at], after]
        if _EQUALS.search(statements[at]):  # A label before more working is a partial result.
            break
    return statements


def _final_quantity(problem: str, statements: list[str], *, several: bool) -> str | None:
    """Read the last statement that has a number, in the light of what was worked out before."""
    results: list[str] = []
    final = None
    given = {re.sub(r"\D", "", number) for number in _NUMBER.findall(in_digits(problem))}
    for statement in statements:
        *left, right = _EQUALS.split(_conclusion(statement))
        if not (quantities := _quantities(right)):
            continue
        if several:
            values = re.sub(r"\b[a-z]\s*=", "", statement) if len(left) > 1 else right
            final = ", ".join(map(str, _quantities(values)))
        elif left:
            before = _quantities(left[-1])[-1:]
            is_reversed = before and _is_sum(quantities[0]) and not _is_sum(before[0])
            result = before[0] if is_reversed else quantities[0]  # as in 12 = 3x4
            results.append(result.digits)
            final = str(result)
        else:
            # In "3 sweets for each of the 4 children", the problem's own 4 is not the answer.
            latest = [each for each in quantities if [each.digits] == results[-1:]]
            new = [each for each in quantities if each.digits not in given]
            final = str((latest or new or quantities)[-1])
    return final


def _conclusion(statement: str) -> str:
    """The part of a statement after its last `so` and before its `because`, in digits."""
    statement = _ASIDE.sub("", statement)
    if not re.search(r"\d", _EQUALS.split(statement)[-1]):
        statement = in_digits(statement)
    claim = _REASON.split(statement)[0]
    statement = claim if re.search(r"\d", claim) else statement
    with_numbers = [part for part in _CONCLUSION.split(statement) if re.search(r"\d", part)]
    return with_numbers[-1] if with_numbers else statement


def _quantities(text: str) -> list[_Quantity]:
    """Each stretch of mathematics between words, with the word after it if that is a unit."""
    quantities = []
    words = [word.lower() for word in _WORD.findall(text)]
    for stretch, word in zip(_WORD.split(text), [*words, ""], strict=True):
        unit = word if word != "in" and is_unit(word) else ""
        values = [stretch] if re.search(r"[(\[{].*,.*[)\]}]", stretch) else stretch.split(", ")
        for value in values:
            value = re.sub(r"^[\s:,;!'\"]+|^\.\s|[^\w)\]}%°$€£¢]+$", "", value)
            if value.count("(") != value.count(")") and "[" not in value and "]" not in value:
                value = value.strip("() :;.")
            if re.search(rf"[\d{ALL_VULGAR}]", value):
                quantities.append(_Quantity(value.strip(), unit))
    return quantities


def _is_sum(quantity: _Quantity) -> bool:
    return bool(_OPERATION.search(quantity.value))


def _is_several(expected: str) -> bool:
    """Whether the reference lists values, as the roots `2, 3` do."""
    return bool(re.fullmatch(r"[^(\[]+(?:, | or | and )[^(\[]*\d[^(\[]*", expected))


def _same(problem: str, given: str, expected: str) -> bool:
    if amount := re.fullmatch(rf"({NUMERAL}) ?([{''.join(_SPELT_OUT)}])", expected):
        spelt = f" {_SPELT_OUT[amount[2]]}".rstrip()  # To the scorer, `12 m` is a product.
        given, expected = re.sub(rf"(?<=\d) ?{amount[2]}$", spelt, given), amount[1] + spelt
    readings = [given, with_decimal_points(given)]
    if not re.search("[a-z]", expected, re.I):  # To the scorer, `3 h` is a product.
        readings.append(_ONE_LETTER_UNIT.sub("", readings[-1]))
    if re.search(r"(?<![A-Za-z])[A-Z](?![A-Za-z])", given) and not re.search("[A-Z]", expected):
        readings.append(given.lower())  # A phone turns x into X.
    if (pence := re.fullmatch(r"(\d+) ?p", given)) and "£" in expected:
        readings.append(f"£{int(pence[1]) / 100:.2f}")
    value, _, word = readings[-1].rpartition(" ")
    if (
        word.removesuffix("s") in FACTORS and word in problem.lower()
    ):  # "How many dozen?" is answered by 7 dozen.
        readings.append(value)
    return any(is_correct(reading, expected) for reading in dict.fromkeys(readings))


def _grade_words(statement: str, expected: str) -> FinalAnswer:
    """Look for an answer such as `yes`, `Tom` or `7 r 2` in the last statement."""

    def words(text: str) -> str:
        text = _REMAINDER.sub(" r ", text.casefold())
        return " ".join(re.findall(r"\w+", _MARKUP.sub(r" \1 ", text)))

    said = _EQUALS.split(_LABEL.split(statement)[-1])[-1].strip(" .!") or statement
    pattern = rf"(?<!not )(?<!n t )(?<!than )\b{re.escape(words(expected))}\b"
    is_named = bool(words(expected) and re.search(pattern, words(said)))
    return FinalAnswer(said, expected, is_named or is_correct(said, expected))
