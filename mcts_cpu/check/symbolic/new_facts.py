"""Tell from its wording whether a step brings in a fact that the problem does not have."""

import re

from mcts_cpu.check.symbolic.quantities import Quantity
from mcts_cpu.check.symbolic.steps import ParsedStep, words_of

_ADDS_FACT = re.compile(
    r"\b(?:additional(?:ly)?|extra|also|another|assum(?:e|ing)|bonus|unexpected(?:ly)?|special"
    r"|considering|forgot|found|decid(?:ed|es)|including|due to|because of|accounting for)\b",
    re.IGNORECASE,
)
_GIVES_REASON = re.compile(r"\W*(?:because|since|but|given|if|after|with|however)\b", re.IGNORECASE)
_ENDING = re.compile(r"(?<=...)(?:ing|ed|ies|es|[esy])$")
# The first four letters of words that any solution may use.
_EVERYDAY = re.compile(
    "the|and|for|has|had|was|are|his|her|she|him|its|but|all|per|now|can|did|one|two|not|out|due"
    "|add|get|let|you|new|use|see|way|our|any|tota|numb|ther|then|than|that|this|thes|thos|they"
    "|thei|them|thus|with|from|have|will|woul|each|also|addi|extr|anot|beca|sinc|mean|firs|seco"
    "|next|find|calc|need|mult|subt|divi|amou|cost|alto|toge|whic|what|were|afte|befo|more|less"
    "|give|know|equa|step|fina|answ|dete|rema|left|time|both|into|been|does|make|take|same|much"
    "|many|when|over|only|text|frac|spen|assu|howe|cons|incl|foun|comb|resu|valu|pric|doll|orig"
    "|init|ever|must|shou|here|henc|acco|deci|gets|beco|wort"
)


def argues_from_new_fact(step: ParsedStep, vocabulary: set[str]) -> bool:
    """Whether a step argues from something that nobody has spoken of before."""
    argues = _ADDS_FACT.search(step.text) or _GIVES_REASON.match(step.text)
    return bool(argues) and count_new_words(step.text, vocabulary) > 0


def announces(step: ParsedStep, number: Quantity, vocabulary: set[str]) -> bool:
    """Whether a step presents a number as a further fact: "she also bought a $5 toy"."""
    for mention in step.prose:
        if mention.value == number.value or mention.scales and number.value in mention.forms:
            before = step.text[max(0, mention.start - 80) : mention.start]
            after = step.text[mention.start : mention.start + 50]
            lead = " ".join([re.split(r"[.;,] ", before)[-1], *mention.unit])
            cues = {cue.lower() for cue in _ADDS_FACT.findall(lead)} - (vocabulary - {"also"})
            sentence = re.split(r"[.;] ", before)[-1] + re.split(r"[.;,] ", after)[0]
            new = count_new_words(step.text if "extra" in cues else sentence, vocabulary)
            if cues and new or new > 1 and _is_extra_term(step, number):
                return True
    return False


def _is_extra_term(step: ParsedStep, number: Quantity) -> bool:
    """Whether a calculation adds or subtracts it on top of at least two other numbers."""
    signed = (
        step.text[max(0, operand.start - 4) : operand.start].rstrip("$ ").endswith(("+", "-"))
        for operand in step.operands[2:]
        if operand.value == number.value
    )
    return any(signed)


def count_new_words(text: str, vocabulary: set[str]) -> int:
    return len(topics(words_of(text)) - topics(vocabulary))


def topics(words: set[str]) -> set[str]:
    """The stems of the words that say what a text is about."""
    content = (word for word in words if len(word) > 2 and not _EVERYDAY.fullmatch(word[:4]))
    return {_ENDING.sub("", word)[:5] for word in content}
