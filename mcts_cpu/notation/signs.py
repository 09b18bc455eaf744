"""Tells from its neighbours what a sign means, and which words stand for signs."""

import re
from itertools import takewhile

from mcts_cpu.notation.context import Context
from mcts_cpu.notation.letters import CONNECTIVE
from mcts_cpu.notation.normaliser import MATHS, PROSE
from mcts_cpu.notation.numerals import read_numeral
from mcts_cpu.notation.tokens import (
    EDGE,
    JOINS,
    OPERAND_ENDS,
    OPERAND_STARTS,
    OPERATORS,
    Token,
    token_at,
)

MIXED = "4 and 3/5 as one number"
ROW = "-8 -2 as two numbers"

_LARGER, _SMALLER = ("more", "greater", "bigger", "larger"), ("less", "smaller")
# Each phrase has the tokens that it stands for. `<` and `>` say where it needs an operand,
# and `.` that it must end its sentence.
_SPOKEN = {
    **{"plus": "+", "minus": "-", "multiplied by": "×", "divided by": "÷", "plus or minus >": "±"},
    **{"equals": "=", "is equal to": "=", "times >": "×", "negative >": "-", "neg >": "-"},
    **{"< percent": "%", "< per cent": "%", "< squared": "^ 2", "< cubed": "^ 3"},
    **{"< to the power >": "^", "< to the power of >": "^", "< and a half": "½"},
    **{"square root of >": "√", "root >": "√", "cube root of >": "∛"},
    **{f"< is {word} than >": ">" for word in _LARGER},
    **{f"< is {word} than >": "<" for word in _SMALLER},
    **{f"< is {word} than or equal to >": "≥" for word in _LARGER},
    **{f"< is {word} than or equal to >": "≤" for word in _SMALLER},
    **{"half .": "½", "a half .": "½", "a third .": "⅓", "a quarter .": "¼"},
    **{"< is at least >": "≥", "< is at most >": "≤"},
}
_FACTORS = {"half of": "½", "a third of": "⅓", "a quarter of": "¼", "twice": "2", "double": "2"}
_FACTORS |= {"triple": "3"}
_PHRASES: dict[str, list[tuple[list[str], str]]] = {}
for _phrase in sorted([*_SPOKEN, *_FACTORS], key=len, reverse=True):
    _words = _phrase.strip("<>. ").split()
    _PHRASES.setdefault(_words[0], []).append((_words, _phrase))
_KINDS = {"×": "*", "÷": "/", "√": "function", "∛": "function"} | dict.fromkeys("=<>≤≥", "relation")
_ROOTS = {"3": "∛", "4": "∜"}
_FRACTION_BARS = {"over": 1, "in": 1, "out of": 2}  # each with its count of words
_ROUGHLY = re.compile("about|roughly|approx(?:imately)?", re.IGNORECASE)


def read_signs(tokens: list[Token], context: Context) -> list[Token]:
    return _Signs(tokens, context).read()


class _Signs:
    def __init__(self, tokens: list[Token], context: Context) -> None:
        self._tokens, self._context = tokens, context
        self._done: list[Token] = []
        self._at = 0
        self._has_relation = False  # since the last word, stop or join

    def read(self) -> list[Token]:
        while self._at < len(self._tokens):
            token = self._tokens[self._at]
            self._at += 1
            for each in self._spoken(token) or self._meant(token):
                self._add(each)
        return self._done

    def _before(self, back: int = 1) -> Token:
        return token_at(self._done, len(self._done) - back)

    def _after(self, ahead: int = 1) -> Token:
        return token_at(self._tokens, self._at + ahead - 1)

    def _operand_follows(self, ahead: int = 1) -> bool:
        first, second = self._after(ahead), self._after(ahead + 1)
        is_sign = first.text in ("minus", "negative") or (first.kind == "-" and second.is_glued)
        return (second if is_sign else first).kind in OPERAND_STARTS

    def _add(self, token: Token) -> None:
        before = self._before()
        if before.kind == "line" and (token.text in ("=", "≈") or token.kind in ("+", "*")):
            self._done.pop()  # A calculation goes on over a line break next to a sign.
        elif before.kind == "," and token.kind in ("or", "and"):
            self._done.pop()
        elif self._starts_item(token):
            self._done.append(token._replace(kind=",", text=",", end=token.start))
        if token.kind in JOINS | {"word", "stop", "line", "relation"}:
            self._has_relation = token.kind == "relation"
        self._done.append(token)

    def _starts_item(self, token: Token) -> bool:
        """A wide gap parts a list, and so does the space in `x = 2 y = 3`."""
        is_signed = token.kind == "-" and token.gap and self._after().is_glued
        if is_signed and not self._has_relation and self._before().kind in ("number", "°", "unit"):
            return self._after().kind == "number" and self._context.prefers(ROW, False)
        if not (self._has_relation and token.gap and self._before().kind in OPERAND_ENDS):
            return False
        if token.kind == "symbol" and self._after().text == "=" and token.mode != MATHS:
            return not self._context.is_answer and self._before(2).kind != "function"
        return token.gap > 1 and token.kind in ("number", "symbol") and not self._context.is_answer

    def _spoken(self, token: Token) -> list[Token]:
        """The tokens for a phrase that begins here, such as "divided by"."""
        for words, phrase in _PHRASES.get(token.text.lower(), ()):
            rest = self._tokens[self._at : self._at + len(words) - 1]
            is_said = [each.text.lower() for each in rest] == words[1:]
            if is_said and self._fits(phrase, len(words)):
                self._at += len(rest)
                whole = token._replace(end=[token, *rest][-1].end)
                signs = _SPOKEN[phrase].split() if phrase in _SPOKEN else [_FACTORS[phrase], "×"]
                return [_as_sign(whole, sign) for sign in signs]
        return []

    def _fits(self, phrase: str, length: int) -> bool:
        """Whether a phrase of so many words has the neighbours that make it a sign."""
        before = self._before()
        if phrase in _FACTORS:  # only in "twice 5 is 10", as "twice 5 + 1" is in doubt
            ahead = length + 1 if self._after(length).kind == "money" else length
            is_equated = self._after(ahead + 1).text in ("=", "is", "equals")
            return self._after(ahead).kind == "number" and is_equated
        if phrase.endswith("."):
            opens_value = before.kind in ("stop", "relation") or before.text in ("is", "so")
            return opens_value and self._after(length).kind == "stop"
        if phrase.startswith("<") and before.kind not in OPERAND_ENDS:
            return False
        return not phrase.endswith(">") or self._operand_follows(length)

    def _meant(self, token: Token) -> list[Token]:
        """The token with the kind that it has here; nothing, if it only affects the look."""
        before, after = self._before(), self._after()
        kind = token.kind
        match kind:
            case "word":
                return self._word(token)
            case "number" if self._is_root_index(token):
                self._at += 1
                return [after._replace(text=_ROOTS[token.text], start=token.start, gap=token.gap)]
            case "number" if self._starts_next_sum(token):
                return _parted(token)
            case "symbol" if self._is_indexed(token):
                self._at += 1
                return [token._replace(text=f"{token.text}_{after.text}", end=after.end)]
            case "symbol" if token.text in ("x", "X") and self._is_times(token):
                return [_as_sign(token, "×")]
            case "symbol" if token.text == "U" and (before.kind, after.kind) == (")", "("):
                kind = "∪"
            case "line" if before.kind in ("+", "-", "*", "line") or before.text in ("=", ""):
                return []
            case "line" if self._context.is_answer:
                parts_items = after is not EDGE and after.kind != "line" and before.kind != ","
                return [token._replace(kind=",")] if parts_items else []
            case "money" if after.kind in ("number", "frac") or self._is_signed_amount():
                pass
            case "money" if before.kind == "number" or (before.text, after.text) == ("(", ")"):
                kind = "word"
            case "money":
                return []
            case ":" if not self._is_ratio(token):
                kind = "stop"
            case "!" if not self._is_factorial(token):
                kind = "stop"
            case "'" if not (token.is_glued and before.kind in ("symbol", "'")):
                kind = "unread" if token.is_glued and before.kind == "number" else "stop"
            case "-" if token.mode == PROSE and after.mode == MATHS and after.gap:
                kind = "stop" if before.kind in ("stop", "line") else "unread"  # It may be a dash.
            case "and" if self._joins_fraction() and self._context.prefers(MIXED, True):
                return []
            case "—":
                kind = "-" if self._context.is_answer or self._is_minus(token) else "stop"
            case "remainder" if not self._is_remainder(token):
                return _as_letters(token)
            case "(" if before.kind in OPERAND_ENDS and (rounded := self._rounded_aside()):
                return rounded
        return [token if kind == token.kind else token._replace(kind=kind)]

    def _word(self, token: Token) -> list[Token]:
        word, before, after = token.text.lower(), self._before(), self._after()
        is_value = after.kind == "number" and self._after(2).kind in ("stop", "line", "and", ",")
        if word == "is" and before.kind == "symbol" and is_value:
            return [_as_sign(token, "=")]
        if word in ("is", "gives", "makes") and after.kind in ("number", "money"):
            is_sum = before.kind in OPERAND_ENDS - {"symbol", "'"} and not self._context.is_answer
            return [token._replace(kind="relation", text="is") if is_sum else token]
        if word == "of" and self._operand_follows() and self._follows_share():
            return [_as_sign(token, "×")]
        if word in ("from", "between") and (before.text == "]" or before.kind == "differential"):
            return self._bounds(token) or [token]
        length = _FRACTION_BARS.get(word) or _FRACTION_BARS.get(f"{word} {after.text}")
        if length and self._is_lone_fraction(length):
            self._at += length - 1
            return [token._replace(kind="/", text="/")]
        return [token]

    def _is_lone_fraction(self, length: int) -> bool:
        """The words of "3 over 4", "3 out of 4" and "3 in 4" divide only where that is all."""
        if not self._before().kind == self._after(length).kind == "number":
            return False
        is_first = not self._has_relation and self._before(2).kind not in OPERATORS | {"money"}
        following = self._after(length + 1)
        return is_first and (following.kind in ("stop", "line", "or") or following.text == "so")

    def _is_minus(self, dash: Token) -> bool:
        """Whether a long dash is a sign, as in `x = —7`. Between two numbers it may be either."""
        if not self._operand_follows():
            return False
        before = self._before()
        is_apart = before.kind not in OPERAND_ENDS and not (before.kind == "word" and dash.is_glued)
        return self._context.prefers("a long dash as minus", is_apart and self._after().is_glued)

    def _is_factorial(self, mark: Token) -> bool:
        follows_operand = self._before().kind in OPERAND_ENDS | {"|"}
        return follows_operand and (mark.is_glued or mark.mode == MATHS)

    def _follows_share(self) -> bool:
        """Whether a percentage or a fraction stands before, so that "of" multiplies."""
        last = [self._before(back) for back in range(7, 0, -1)]
        kinds, numeral = [each.kind for each in last], last[-1].numeral
        return (
            kinds[-1] == "%"
            or kinds[-3:] == ["number", "/", "number"]
            or kinds == ["frac", "(", "number", ")", "(", "number", ")"]
            or (numeral is not None and numeral.form == "fraction")
        )

    def _is_times(self, x: Token) -> bool:
        before, after = self._before(), self._after()
        if before.kind not in OPERAND_ENDS | {"word"} or not self._operand_follows():
            return False
        if before.kind == "word" and (CONNECTIVE.fullmatch(before.text) or after.is_glued):
            return False
        is_spaced, is_known = x.gap and after.gap, "x" in self._context.variables
        if x.mode == MATHS or self._context.is_answer:
            is_spaced = is_spaced and after.kind == "number"
        elif not is_known and after.kind != "symbol" and x.is_glued == after.is_glued:
            return True
        if is_spaced:
            return before.kind != "word" or after.kind in ("number", "money")
        is_power = after.text in ("2", "3") and after.is_glued and is_known
        is_power = is_power and self._context.prefers("x2 as a power", False)
        return after.kind == "number" and not is_power

    def _is_root_index(self, number: Token) -> bool:
        """Whether `3√8` is a cube root, for want of a small 3 on the keyboard."""
        root = self._after()
        is_typed = number.mode != MATHS and self._after(2).text != "{"
        is_shaped = number.text in _ROOTS and root.text == "√" and root.is_glued
        return is_shaped and is_typed and self._context.prefers("3√8 as a cube root", False)

    def _starts_next_sum(self, number: Token) -> bool:
        """Whether a space parts two sums, and no thousands: `250 + 150 = 400 400 ÷ 8 = 50`."""
        if self._before().text != "=" or not re.fullmatch(r"[\d ]+ [1-9][\d.]+", number.text):
            return False
        goes_on = self._after().kind in OPERATORS or self._after().text == "x"
        return goes_on and self._context.prefers("400 400 as two numbers", False)

    def _is_indexed(self, letter: Token) -> bool:
        """Whether a digit is lowered, as in `x1 = 2, x2 = 3`. Alone, `x2` is likelier a square."""
        digit = self._after()
        if not digit.is_glued or self._after(2).text != "=" or self._before().kind in OPERATORS:
            return False
        has_first = any(each.text == f"{letter.text}_1" for each in self._done[-30:])
        if self._before().kind in OPERAND_ENDS and not (has_first and letter.gap):
            return False  # as in 5 x2 = 10
        return self._context.prefers("x2 =", has_first) if digit.text == "2" else digit.text == "1"

    def _joins_fraction(self) -> bool:
        """Whether "and" stands between a whole number and a last fraction, as in `4 and 3/5`."""
        whole, top, bar, bottom = self._before(), *map(self._after, (1, 2, 3))
        is_shaped = bar.text == "/" and all(each.text.isdecimal() for each in (whole, top, bottom))
        is_last = self._after(4).kind in ("stop", "line", "word") and self._after(4).text != "of"
        is_own = self._before(2).kind not in JOINS | {"/"} and not self._context.is_answer
        return is_shaped and is_last and is_own and float(top.text) < float(bottom.text)

    def _is_signed_amount(self) -> bool:
        """As in $-5, but not in 5$-3$."""
        is_signed = self._after().kind == "-" and self._operand_follows()
        return is_signed and self._before().kind != "number"

    def _is_ratio(self, colon: Token) -> bool:
        """A colon with a space after it alone ends a label, as in "try n = 5: 3 × 5 = 15"."""
        before, after = self._before(), self._after()
        if before.kind not in OPERAND_ENDS or not self._operand_follows():
            return False
        if colon.mode == MATHS or self._context.is_answer:
            return True
        if MATHS in (before.mode, after.mode) or self._before(2).text == "for":  # Solve for x:
            return False
        if colon.is_glued == after.is_glued:
            return True
        opens_term = after.kind == "frac" and before.kind != "symbol" and not self._has_relation
        is_term = after.kind == "number" and self._after(2).kind in (":", "stop", "line")
        return is_term or not colon.is_glued or opens_term

    def _is_remainder(self, token: Token) -> bool:
        """Whether it follows a quotient. Words between them, as in "3 with a remainder", go."""
        if token.text[0] in self._context.variables and not token.text[1:2].isalpha():
            return False
        for back in range(1, 6 if token.text.lower().startswith("rem") else 2):
            if self._before(back).kind == "number":
                if _is_letter(token) and len(token.text) > 1:  # as in "h = 3 r = 2"
                    return False
                del self._done[len(self._done) - back + 1 :]
                return True
            if self._before(back).kind not in ("word", ",", "and"):
                break
        return False

    def _rounded_aside(self) -> list[Token]:
        """`1/3 (about 0.33)` says the same as `1/3 ≈ 0.33`."""
        cue, value, closing = self._after(), self._after(2), self._after(3)
        is_cued = cue.text == "≈" or _ROUGHLY.fullmatch(cue.text)
        if not (is_cued and value.kind == "number" and closing.text == ")"):
            return []
        self._at += 3
        return [cue._replace(kind="relation", text="≈"), value]

    def _bounds(self, first: Token) -> list[Token]:
        """`from x = 0 to 3` after an antiderivative or an integral says the same as `_0^3`."""
        ahead = self._tokens[self._at : self._at + 20]
        rest = list(takewhile(lambda each: each.kind not in ("stop", "line", ","), ahead))
        middle = next((n for n, each in enumerate(rest) if each.text in ("to", "and")), 0)
        lower, tail = _without_name(rest[:middle]), _without_name(rest[middle + 1 :])
        if not (lower and tail):
            return []
        upper = [tail[0], *takewhile(lambda each: each.is_glued, tail[1:])]
        self._at += len(rest) - len(tail) + len(upper)
        opening = first._replace(kind="(", text="{")
        closing = first._replace(kind=")", text="}", start=upper[-1].end, end=upper[-1].end)
        below, above = _as_sign(first, "_"), _as_sign(first, "^")
        return [below, opening, *lower, closing, above, opening, *upper, closing]


def _parted(number: Token) -> list[Token]:
    """A number with a space in it, as two with a comma between."""
    head, _, tail = number.text.rpartition(" ")
    end, start = number.start + len(head), number.end - len(tail)
    return [
        number._replace(text=head, end=end, numeral=read_numeral(head)),
        number._replace(kind=",", text=",", start=end, end=end, gap=0, numeral=None),
        number._replace(text=tail, start=start, gap=1, numeral=read_numeral(tail)),
    ]


def _without_name(bound: list[Token]) -> list[Token]:
    """The `0` of `x = 0`."""
    return bound[2:] if token_at(bound, 1).text == "=" else bound


def _is_letter(remainder: Token) -> bool:
    return len(remainder.text.rstrip(" =:")) == 1


def _as_letters(remainder: Token) -> list[Token]:
    """What `r =` or "rest" is where it follows no quotient."""
    name = remainder._replace(kind="symbol" if _is_letter(remainder) else "word")
    if not name.text.endswith("="):
        return [name]
    sign = _as_sign(name._replace(start=name.end - 1), "=")
    return [name._replace(text=name.text[:-1].strip(), end=sign.start), sign]


def _as_sign(token: Token, sign: str) -> Token:
    numeral = read_numeral(sign) if sign.isnumeric() else None
    kind = "number" if numeral else _KINDS.get(sign, sign)
    return token._replace(kind=kind, text=sign, numeral=numeral)
