"""Settle what the words among the tokens are: signs, variables, units or prose."""

import re

from mcts_cpu.notation.scanning import Token, scan
from mcts_cpu.notation.typography import VULGAR
from mcts_cpu.notation.units import find_unit

OPERATORS = frozenset("+-*/:^")
RELATIONS = frozenset({"=", "≈", "is"})
MAX_UNIT_WORDS = 6

_CONNECTIVES = re.compile(
    "is|are|was|were|be|and|or|so|then|than|if|we|he|she|they|it|you|that|which|because|since|"
    "thus|gives|makes|has|have|had|means|but|as|by|get|gets|will|would|when|where|times",
    re.IGNORECASE,
)
_DETERMINERS = frozenset({"the", "his", "her", "their", "its", "my", "our", "your"})
_PREPOSITIONS = frozenset({"of", "in", "on", "for", "at", "per", "from", "to", "with"})
_OPERAND_STARTS = frozenset({"number", "(", "frac", "sqrt", "binom"})
_OPERAND_ENDS = frozenset({"number", ")", "%", "!"})
_SEGMENT = re.compile("[A-Z]{2,3}|abc?|[x-z]{2,3}")  # AB, xy
_SUFFIX = re.compile("st|nd|rd|th|[kmgt]b|[mk]ph|[ap]m", re.IGNORECASE)


def tokenize(text: str) -> list[Token]:
    """The tokens of a text, with units folded into their numbers."""
    tokens = scan(text)
    _read_words(tokens)
    return _fold_units(tokens)


def _read_words(tokens: list[Token]) -> None:
    """Tell from its neighbours whether a word is a sign, a variable or just a word."""
    edge = Token("stop", "", -1, -1)
    for index, token in enumerate(tokens):
        if token.kind != "word":
            continue
        before = tokens[index - 1] if index else edge
        after = tokens[index + 1] if index + 1 < len(tokens) else edge
        word, operand_next = token.text, after.kind in _OPERAND_STARTS
        follows_operand = before.kind in _OPERAND_ENDS
        glued_left, glued_right = before.end == token.start, token.end == after.start
        if word in ("x", "X") and operand_next and (follows_operand or before.kind == "word"):
            coefficient = glued_left and after.kind != "number"
            applied = glued_right and not follows_operand
            token.kind = "variable" if coefficient or applied else "*"
        elif operand_next and (word == "times" or word == "of" and _is_share(tokens, index)):
            token.kind = "*"
        elif word in ("is", "gives", "makes") and follows_operand and after.kind == "number":
            token.kind = "is"
        elif len(word) == 1:
            article = word in "aAI" and after.kind in ("word", "number") and not glued_left
            unit = find_unit(word) and not glued_left and before.kind == "number"
            rate = word in "hs" and before.kind == "/" and tokens[index - 2].kind == "word"
            token.kind = "word" if article or unit or rate else "variable"
        elif glued_right and operand_next or glued_left and follows_operand:
            token.kind = "word" if find_unit(word) or _SUFFIX.fullmatch(word) else "unknown"
        elif _SEGMENT.fullmatch(word) and not follows_operand:
            token.kind = "unknown"


def _is_share(tokens: list[Token], index: int) -> bool:
    """Whether a percentage or a fraction comes before an index, so that "of" multiplies."""
    last = tokens[max(0, index - 3) : index]
    kinds = [token.kind for token in last]
    if kinds in (["number", "/", "number"], ["(", "number", ")"]):
        return last[-1].text != ")"
    return bool(last) and (kinds[-1] == "%" or last[-1].text[-1:] in VULGAR)


def _fold_units(tokens: list[Token]) -> list[Token]:
    """Attach to each number the words after it, and drop them inside a calculation."""
    folded: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        folded.append(token)
        index += 1
        if token.kind not in _OPERAND_ENDS:
            continue
        words, end = _unit_at(tokens, index)
        token.unit += words
        following = tokens[end].kind if end < len(tokens) else ""
        if following in OPERATORS or following in ("=", "≈", ")"):
            index = end
        elif words and tokens[index].kind != "word":
            tokens[index].kind = "word"  # the slash of "$3/hour" or the bracket of an aside
    return folded


def _unit_at(tokens: list[Token], index: int) -> tuple[tuple[str, ...], int]:
    """The unit that starts at an index ("miles/hour", "cm^2", "(for lunch)") and its end."""
    words: list[str] = []
    while index < len(tokens) and len(words) < MAX_UNIT_WORDS:
        token = tokens[index]
        ahead = [later.kind for later in tokens[index + 1 : index + 2 + MAX_UNIT_WORDS]]
        word = token.text.lower()
        if token.kind == "word":
            opens_phrase = word in _DETERMINERS and not (words and words[-1] in _PREPOSITIONS)
            belongs = word in ("and", "that") if words else word == "times"
            if opens_phrase or _CONNECTIVES.fullmatch(word) and not belongs:
                break
            words.append(word)
        elif word == "/" and ahead[:1] == ["word"]:
            words.append("per")
        elif token.kind == "^" and words and find_unit(words[-1]) and ahead[:1] == ["number"]:
            words.append("squared")
            index += 1
        elif word == "(" and ")" in ahead and set(ahead[: ahead.index(")")]) == {"word"}:
            words.append("")
            index += ahead.index(")") + 1
        else:
            break
        index += 1
    return tuple(words), index
