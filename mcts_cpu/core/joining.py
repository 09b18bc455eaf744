"""Adds text to a token path, giving the tokens that the tokenizer would give the whole text.

Tokenising the new text alone goes wrong at the seam: "." and "\\n\\n" may be one token together,
and SentencePiece puts a space before whatever it is given.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from os.path import commonprefix
from typing import NamedTuple, Protocol

_SEAM_TOKENS = 16
"""How far back new text can change the tokens before it."""


class Special(NamedTuple):
    """A token that marks structure, such as the end of a turn or of a thought."""

    token: int
    strips_left: bool = False
    strips_right: bool = False
    """Whether the tokenizer drops the white space after it, as Phi-3's does."""


class Tokenizer(Protocol):
    @property
    def specials(self) -> Mapping[str, Special]:
        """By name."""

    def encode(self, text: str) -> list[int]: ...

    def piece(self, token: int) -> bytes: ...


def join_text(tokenizer: Tokenizer, path: Sequence[int], text: str) -> list[int]:
    """The path and then the text, in which a special token's name is ordinary text."""
    specials = {special.token: special for special in tokenizer.specials.values()}
    tail = list(takewhile(lambda token: token not in specials, path[: -_SEAM_TOKENS - 1 : -1]))
    tail.reverse()
    if path and not tail and specials[path[-1]].strips_right:
        text = text.lstrip()
    if not (tail and text):
        return [*path, *tokenizer.encode(text)]

    def spell(tokens: Sequence[int]) -> bytes:
        return b"".join(map(tokenizer.piece, tokens))

    prefix_space = spell(tokenizer.encode("a"))[:-1]
    before = spell(tail).removeprefix(prefix_space).decode(errors="replace")
    alone, joined = tokenizer.encode(before), tokenizer.encode(before + text)
    changed = len(spell(alone[shared_length(alone, joined) :]))
    endings = {spell(joined[start:]): joined[start:] for start in range(len(joined))}
    # What the model wrote stays as it is, back from the last boundary that the text leaves alone.
    for count in range(len(tail) + 1):
        dropped = spell(tail[len(tail) - count :])
        ending = endings.get(dropped + text.encode(errors="replace"))
        if ending and len(dropped) >= changed:
            return [*path[: len(path) - count], *ending]
    return [*path, *tokenizer.encode(text)]


def join_markup(
    tokenizer: Tokenizer, path: Sequence[int], markup: str, unescape: Callable[[str], str] = str
) -> list[int]:
    """The path and then our own or a template's text, in which special tokens count as such."""
    specials = tokenizer.specials
    names = sorted((name for name in specials if name in markup), key=len, reverse=True)
    parts = re.split(f"({'|'.join(map(re.escape, names))})", markup) if names else [markup]
    for text, name in zip(parts[::2], parts[1::2], strict=False):
        text = text.rstrip() if specials[name].strips_left else text
        path = [*join_text(tokenizer, path, unescape(text)), specials[name].token]
    return join_text(tokenizer, path, unescape(parts[-1]))


def shared_length(*paths: Sequence[int]) -> int:
    """How many tokens the paths begin with in common."""
    return len(commonprefix([list(path) for path in paths]))
