"""Puts an exact value into a step's tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate

from mcts_cpu.arithmetic import Slip
from mcts_cpu.core.joining import Tokenizer, join_text

Repair = Callable[[str, str, str], Slip | None]
"""Finds false arithmetic, given a step, its problem and all that stands before it."""


def mend(
    tokens: Sequence[int], text: str, slip: Slip, tokenizer: Tokenizer
) -> tuple[tuple[int, ...], bool]:
    """Return the mended tokens, and whether they still reach the end of the step.

    What follows the false value is kept up to the next digit, since a later number may have been
    computed from the false one.
    """
    pieces = [tokenizer.piece(token) for token in tokens]
    offsets = [0, *accumulate(map(len, pieces))]
    data = b"".join(pieces)
    start, end = (len(text[:index].encode()) for index in (slip.start, slip.end))
    first, after = bisect_right(offsets, start) - 1, min(bisect_left(offsets, end), len(tokens))
    has_digit = [any(byte in b"0123456789" for byte in piece) for piece in pieces]
    kept = (has_digit + [True]).index(True, after)
    # How white space is tokenised depends on what follows it, so the model's own tokens stay.
    spaces = kept
    while spaces > after and pieces[spaces - 1].isspace():
        spaces -= 1
    edited = data[offsets[first] : start] + slip.replacement.encode() + data[end : offsets[spaces]]
    mended = join_text(tokenizer, tokens[:first], edited.decode(errors="replace"))
    return (*mended, *tokens[spaces:kept]), kept == len(tokens)
