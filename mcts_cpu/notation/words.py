"""Tells words and prose from mathematics, where ``seat`` would equal ``east``."""

import re

from mcts_cpu.notation.typography import without_text_commands

# Words that carry a sentence on, so that they are never a unit or a product of variables.
SENTENCE_WORD = re.compile(
    r"(?i)a|an|and|are|as|at|be|because|but|by|get|gives|has|have|if|is|it|least|less|let|minus"
    r"|more|most|no|not|now|on|or|plus|since|so|than|that|the|then|times|to|was|we|which|with"
    r"|squared|cubed|factorial|divided|equals"
)
LONE_WORD = r"(?<!\S)[^\W\d_]{2,}(?=[:,.!]?(?: |$))"
_LETTERS = re.compile(r"[^\W\d_]+(?:(?:[ .'-]|\. )[^\W\d_]+)*")
_COMMAND = re.compile(r"\\(?:text|begin|end|operatorname)\{[^{}]*\}|\\[a-zA-Z]+")


def spelled(answer: str) -> str | None:
    """Return the case-folded letters of an answer that is nothing but words, else None."""
    plain = without_text_commands(answer).strip('."! ')
    if not _LETTERS.fullmatch(plain) or re.fullmatch(r"(?i)[a-z]{1,2}(?:-[a-z]{1,2})+", plain):
        return None
    return re.sub(r"[ .'-]", "", plain.casefold())


def is_word(letters: str) -> bool:
    """Guess whether a run of letters is a word (``odd``) or a product (``xy``, ``abc``)."""
    if len(letters) < 3:
        return len(letters) == 2 and bool(SENTENCE_WORD.fullmatch(letters))
    if not (letters.isascii() and letters.islower()):
        return True
    in_sequence = "".join(sorted(letters)) in "abcdefghijklmnopqrstuvwxyz"
    return not in_sequence and bool(re.search("[aeiouy]", letters))


def has_words(answer: str, letters: str = r"[^\W\d_]+") -> bool:
    """Return whether any word stands outside the answer's LaTeX commands."""
    runs = re.findall(letters, _COMMAND.sub(" ", answer))
    return any(is_word(run) for run in runs if run not in ("and", "or"))


def is_prose(answer: str) -> bool:
    """Return whether text is a sentence about numbers, or the start of one."""
    goes_on = re.search(r"(?:[,:=+]|\b(?:and|or))$", answer)
    return bool(goes_on) or has_words(answer, LONE_WORD)
