"""Takes an answer apart into lists, tuples, sets, relations and choices, without SymPy."""

import re
from fractions import Fraction
from functools import lru_cache

from mcts_cpu.notation.brackets import nesting, split_outside, unwrap
from mcts_cpu.notation.numerals import COMMA_GROUPED, with_decimal_points
from mcts_cpu.notation.typography import FUNCTIONS, tidy, without_text_commands
from mcts_cpu.notation.words import has_words
from mcts_cpu.scoring.answer import INTERVALS, Ambiguous, Answer, Choice, Group, Relation, Solved
from mcts_cpu.scoring.regions import EVERYTHING, NOTHING, as_region, bounds, joined, named, outside
from mcts_cpu.scoring.scalars import CHOICE_LETTERS, exact, read_scalar, spelling_of

MAX_ANSWER_CHARACTERS = 1000
MAX_NESTING = 20

_SEPARATORS = {";": ";", "or": r",? ?\bor\b", ",": r",? ?\band\b|,"}
_SIGN = r"[=<>]|\\(?:[lgn]e|approx|in)(?![a-zA-Z])"
_TURNED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", r"\ne": r"\ne", "=": "="}
_NO_NAME = rf"pi\b|infty|emptyset|arc|{FUNCTIONS}|sec|csc|cot|exp|sqrt|frac"
_SYMBOL = rf"(?:[^\W\d_]|\\(?!{_NO_NAME})[a-zA-Z]+(?![a-zA-Z{{]))"
_NAME = re.compile(
    rf"(?:{_SYMBOL}|(?:m? ?\\angle ?)?[A-Z]{{1,3}}|\\(?:vec|hat|bar|overline|text)\{{[^\d{{}}]+\}})"
    r"'*(?:_(?:\w|\{[^=]*?\}))?(?:\^\{-1\})?(?: ?\([^()]*\))?|\\frac\{d ?\w\}\{d ?\w\}"
)
_LETTER = f"[{CHOICE_LETTERS}]"
_CHOICE = re.compile(
    rf"(?:(?i:option|choice|answer)[ :]+(?=\(?(?i:{_LETTER})\b)\(?(\w)\)?"
    rf"|\(? ?({_LETTER}|(?i:{_LETTER})(?=\)(?: |$))) ?\)|({_LETTER})[.:](?= ))[ .:]*(.*)"
)
_ANOTHER_CHOICE = re.compile(
    rf"^(?:[,;/=]|or\b|and\b)|(?<![\w(])\({_LETTER}\)|(?:^|(?:,|\bor|\band) ?){_LETTER}(?:[.):]|$)"
    rf"|(?i:option|choice) \(?{_LETTER}\b|\w {_LETTER}[.)] "
)
_SET_BUILDER = re.compile(r"(\\?[a-zA-Z]+) ?(?:\\in ?\\mathbb ?\{?R\}? ?)?[|:;](.+)")
_REGIONS = {
    re.compile(r"\\emptyset|\\?\{ ?\\?\}"): NOTHING,
    re.compile(r"\\mathbb ?\{?R\}?"): EVERYTHING,
}
_REGIONS_IN_WORDS = {
    re.compile(r"(?i)no (?:real )?solutions?|(?:the )?empty set|\\phi|\\O|Ø"): NOTHING,
    re.compile(r"(?i)all real numbers|all reals"): EVERYTHING,
}
_SYSTEM = re.compile(r"\\begin\{(cases|aligned)\}((?:[^&]|& ?=)+)\\end\{\1\}")
_VECTOR = re.compile(r"\\begin\{([pb])matrix\}([^&]+|(?:(?!\\\\).)+)\\end\{\1matrix\}")


@lru_cache(maxsize=65536)
def read_answer(text: str, *, boxed: bool) -> Answer:
    """Read a box's content, or text that has no box and so may be mere prose."""
    if len(text) > MAX_ANSWER_CHARACTERS or nesting(text) > MAX_NESTING:
        return Answer(text.strip())
    if text.isdecimal():
        return exact(Fraction(text))
    reader, text = _Reader(boxed), tidy(text)
    answer = reader.read(text)
    if COMMA_GROUPED.search(text) and ", " not in text and not re.search(r",0\d", text):
        return Ambiguous(answer.spelling, answer, reader.read(text.replace(",", ", ")))
    if (with_points := with_decimal_points(text)) != text and not re.search(r",\d+,\d|[(\[]", text):
        return Ambiguous(answer.spelling, answer, reader.read(with_points), is_for_references=True)
    return answer


def names_of(answer: Answer) -> list[str]:
    """The names in a list such as ``x = 1, y = 2``; empty unless each item has one of its own."""
    if not isinstance(answer, Group):
        return []
    solved = [item for item in answer.items if isinstance(item, Solved) and item.sign == "="]
    names = list(dict.fromkeys(item.name for item in solved if item.name))
    return names if len(names) == len(answer.items) > 1 and answer.kind != "or" else []


class _Reader:
    """Each method gives None for text that does not have its form."""

    def __init__(self, boxed: bool) -> None:
        self._boxed = boxed

    def read(self, text: str) -> Answer:
        if whole := re.fullmatch(r"\\text\{([^{}]*)\}", text):
            inner = _Reader(boxed=False).read(tidy(whole[1]))
            return read_scalar(text, boxed=False) if whole[1].strip().isalpha() else inner
        if system := _SYSTEM.fullmatch(text):
            rows = [row.strip(" ,.") for row in re.sub(" ?& ?", "", system[2]).split("\\\\")]
            if all(re.search(_SIGN, row) for row in rows if row):
                return Group(spelling_of(text), "and", self._all(list(filter(None, rows))))
        forms = self._choice, self._list, self._set, self._both_signs, self._relation
        for form in (*forms, self._region, self._tuple, self._second_meaning):
            if answer := form(text):
                return answer
        return read_scalar(text, boxed=self._boxed)

    def _all(self, parts: list[str]) -> tuple[Answer, ...]:
        return tuple(map(self.read, parts))

    def _choice(self, text: str) -> Answer | None:
        found = _CHOICE.fullmatch(without_text_commands(text))
        if not found or _ANOTHER_CHOICE.search(rest := found[4]) or _CHOICE.fullmatch(rest):
            return None
        letter = "".join(found.groups("")[:3]).lower()
        return Choice(spelling_of(text), letter, self.read(rest) if rest else None)

    def _list(self, text: str) -> Answer | None:
        for kind, separator in _SEPARATORS.items():
            parts, joins = split_outside(text, separator, whole=COMMA_GROUPED)
            if joins and all(parts):
                kind = "and" if set(joins) == {"and"} else kind
                return _flattened(spelling_of(text), kind, self._all(parts))
        return None

    def _set(self, text: str) -> Answer | None:
        brackets, inside = unwrap(text) or ("", "")
        if brackets != "{}" or not inside or (text[0] == "{" and not re.search("[,:|]", inside)):
            return None
        if builder := _SET_BUILDER.fullmatch(inside):
            region = as_region(self.read(builder[2].strip()))
            if region and {bound.name for bound in bounds(region)} == {builder[1]}:
                return joined("and", [named(region, None)], spelling_of(text))
        return _flattened(spelling_of(text), "{}", self._all(_items(inside)))

    def _both_signs(self, text: str) -> Answer | None:
        sign = re.compile(r"\\(pm|mp)(?![a-zA-Z])")
        if not sign.search(text) or r"\{" in text:
            return None
        parts = sign.split(text)
        texts = [
            "".join(signs[part == "mp"] if at % 2 else part for at, part in enumerate(parts))
            for signs in ("+-", "-+")
        ]
        return Group(spelling_of(text), ",", self._all([re.sub(r"^\+ ?", "", t) for t in texts]))

    def _relation(self, text: str) -> Answer | None:
        sides, signs = split_outside(text, _SIGN)
        if not signs or not all(sides):
            return None
        spelling = spelling_of(text)
        if signs == [r"\in"]:
            return self._member(spelling, *sides)
        if set(signs) <= {"=", r"\approx"}:
            return self._equation(spelling, sides, signs)
        if not set(signs) <= _TURNED.keys() - {"="} or len(signs) > 2:
            return None
        if len(signs) == 2:
            name = spelling_of(sides[1])
            ends = (_TURNED[signs[0]], sides[0]), (signs[1], sides[2])
            if self._is_name(sides[1]):
                parts = [Solved("", name, sign, self.read(end)) for sign, end in ends]
                return joined("and", parts, spelling)
            pairs = map("{} {} {}".format, sides, signs, sides[1:])
            return joined("and", self._all(list(pairs)), spelling)
        sign, names = signs[0], sorted(filter(self._is_name, sides))
        if sides[0] != names[0] if names else sign in (">", r"\ge"):
            sign, sides = _TURNED[sign], sides[::-1]
        if names:
            return Solved(spelling, spelling_of(sides[0]), sign, self.read(sides[1]))
        return Relation(spelling, sign, self._all(sides))

    def _equation(self, spelling: str, sides: list[str], signs: list[str]) -> Answer:
        left, right = (unwrap(side) for side in (sides[0], sides[-1]))
        if len(sides) == 2 and left and right:
            names, values = _items(left[1]), _items(right[1])
            if len(names) == len(values) > 1 and all(map(self._is_name, names)):
                return Group(spelling, ",", self._all(list(map("{}={}".format, names, values))))
        if len(sides) == 2 and self._is_name(sides[1]) and not self._is_name(sides[0]):
            sides = sides[::-1]
        if not self._is_name(sides[0]):
            return Relation(spelling, signs[-1], self._all(sides))
        rest = self._all(sides[1:])
        value = Relation(spelling, signs[-1], rest) if rest[1:] else rest[0]
        return Solved(spelling, spelling_of(sides[0]), "=", value)

    def _member(self, spelling: str, name: str, collection: str) -> Answer | None:
        found = self.read(collection)
        if not self._is_name(name):
            return found if unwrap(name) else None  # (x, y) \in \{(1, 2)\}
        region = as_region(found) if isinstance(found, Group) else None
        return region and joined("and", [named(region, spelling_of(name))], spelling)

    def _region(self, text: str) -> Answer | None:
        for pattern, region in _REGIONS.items():
            if pattern.fullmatch(text):
                return region
        for kind, sign in (("or", r"\\cup\b|(?<=[)\]]) ?U ?(?=[(\[])"), ("and", r"\\cap\b")):
            parts, joins = split_outside(text, sign)
            if joins:
                sets = [part for part in self._all(parts) if isinstance(part, Group)]
                regions = list(filter(None, map(as_region, sets)))
                is_whole = len(regions) == len(parts)
                return joined(kind, regions, spelling_of(text)) if is_whole else None
        parts, joins = split_outside(text, r"\\setminus\b|- ?(?=\\\{)")
        if len(joins) == 1 and all(parts):
            whole, removed = (as_region(self.read(part)) for part in parts)
            if whole and removed and (rest := outside(removed)):
                return joined("and", [whole, rest], spelling_of(text))
        return None

    def _tuple(self, text: str) -> Answer | None:
        brackets, inside = unwrap(text) or ("", "")
        if brackets not in INTERVALS or not all(parts := _items(inside)):
            return None
        if len(parts) == 1:
            return self.read(inside) if brackets == "()" else None
        is_vector = brackets == "[]" and len(parts) > 2
        return Group(spelling_of(text), "()" if is_vector else brackets, self._all(parts))

    def _second_meaning(self, text: str) -> Answer | None:
        plain = without_text_commands(text)
        regions = (region for words, region in _REGIONS_IN_WORDS.items() if words.fullmatch(plain))
        other: Answer | None = next(regions, None)
        if vector := _VECTOR.fullmatch(text):
            entries = filter(None, split_outside(vector[2], r"&|\\\\")[0])
            other = Group(spelling_of(text), "()", self._all(list(entries)))
        elif len(plain) > 1 and re.fullmatch("A?B?C?D?E?", plain):  # several choices at once
            other = Group(plain, ",", self._all(list(plain)))
        elif re.fullmatch(r"[^A-Z]*[xt][^A-Z]*\+ ?C", text):  # a constant of integration
            other = self.read(text[:-1] + "c")
        return other and Ambiguous(spelling_of(text), read_scalar(text, boxed=self._boxed), other)

    def _is_name(self, text: str) -> bool:
        is_words = text.replace(" ", "").isalpha() and has_words(text)
        return bool(_NAME.fullmatch(text) or (self._boxed and is_words))


def _items(inside: str) -> list[str]:
    """Where a space follows the commas between items, the others group thousands."""
    return split_outside(inside, "[,;]", whole=COMMA_GROUPED if ", " in inside else None)[0]


def _flattened(spelling: str, kind: str, parts: tuple[Answer, ...]) -> Answer:
    """Make one list of ``1, 2 or 3`` and of ``0, ±1``, but keep ``x = 1, y = 2`` together."""
    items: list[Answer] = []
    for part in parts:
        if isinstance(part, Group) and part.kind == "," and kind != ";" and not names_of(part):
            items += part.items
        else:
            items.append(part)
    return Group(spelling, kind, tuple(items))
