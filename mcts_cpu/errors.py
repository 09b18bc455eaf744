"""The errors that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user can mend. The message is one line that names the cause."""


class WrongType(InputError, TypeError):
    """An argument that is not of a type that the function takes."""


class UnknownOption(WrongType):
    """A keyword that names no option."""

    def __init__(self, name: str, known: Iterable[str]) -> None:
        guesses = "".join(f"; is it {guess}?" for guess in get_close_matches(name, list(known), 1))
        super().__init__(f"there is no option {name!r}{guesses}")
