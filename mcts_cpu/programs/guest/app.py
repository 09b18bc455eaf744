"""The sandbox's entry point. Only what is imported here, at build time, exists for a program."""

import json
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module
from types import SimpleNamespace

import wit_world

_STANDARD = """abc array bisect calendar cmath collections copy dataclasses datetime decimal enum
    fractions functools heapq itertools math numbers operator pprint random re statistics string
    textwrap time typing unicodedata warnings _strptime encodings.ascii"""
_UNWANTED = ("testing", "conftest", "autolev", "_antlr", "pygletplot", "physics", "galgebra")

# WebAssembly has no ctypes, and SymPy asks it only for the size of a long.
sys.modules["ctypes"] = SimpleNamespace(c_long=None, sizeof=lambda _: 4)  # type: ignore[assignment]


def _import_tree(name: str) -> None:
    """SymPy loads many of its modules only when they are first needed."""
    with suppress(Exception):
        for child in pkgutil.iter_modules(getattr(import_module(name), "__path__", [])):
            if child.name not in (*_UNWANTED, "this"):
                _import_tree(f"{name}.{child.name}")


for each in [*_STANDARD.split(), "mpmath", "sympy"]:
    import_module(each)
    _import_tree(each)
execute = import_module("executor").execute  # It needs SymPy, and so the stand-in.


class WitWorld(wit_world.WitWorld):
    def run(self, request: str) -> str:
        return json.dumps(execute(*json.loads(request)))
