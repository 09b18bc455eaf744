"""Refuses what is not text before anything tries to read it."""

from mcts_cpu.errors import WrongType


def require_text(**arguments: object) -> None:
    """Raise a WrongType, which is an InputError, for the first argument that is not a string."""
    for name, value in arguments.items():
        if not isinstance(value, str):
            raise WrongType(f"the {name} must be text, not {type(value).__name__}")
