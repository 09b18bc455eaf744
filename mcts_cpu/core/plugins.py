"""Folders in which each file is one choice, such as a route, a strategy or a command."""

import pkgutil
from importlib import import_module
from types import ModuleType


def names_in(package: ModuleType) -> tuple[str, ...]:
    """The modules' names as they are typed. None of them is imported."""
    return tuple(each.name.replace("_", "-") for each in pkgutil.iter_modules(package.__path__))


def load(package: ModuleType, name: str) -> ModuleType:
    return import_module(f"{package.__name__}.{name.replace('-', '_')}")
