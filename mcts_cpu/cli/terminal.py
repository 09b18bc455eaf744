"""Printing in which users' and models' text stays text."""

import re

import click

INTERRUPTED = 130
"""The exit code after Ctrl-C."""

# Control characters start terminal escapes; bidirectional overrides reorder what is shown.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey rather than show."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(text: str = "", *, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def warn(text: str) -> None:
    say(f"Warning: {text}", err=True)
