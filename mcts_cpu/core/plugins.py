"""Code that is chosen by name: a folder's files, such as the routes, and users' functions."""

import pkgutil
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from mcts_cpu.errors import InputError


def names_in(package: ModuleType) -> tuple[str, ...]:
    """The modules' names as they are typed. None of them is imported."""
    return tuple(each.name.replace("_", "-") for each in pkgutil.iter_modules(package.__path__))


def load(package: ModuleType, name: str) -> ModuleType:
    return import_module(f"{package.__name__}.{name.replace('-', '_')}")


def function(given: str | Callable[..., Any], flag: str) -> Callable[..., Any]:
    """A function itself, or the one that `module:function` names in or beside Python's path."""
    if callable(given):
        return given
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        found = pkgutil.resolve_name(given)
    except Exception as error:  # Importing runs the user's code.
        raise InputError(f"{flag} {given}: {type(error).__name__}: {error}") from error
    if not callable(found):
        raise InputError(f"{flag} {given} is not a function")
    return found
