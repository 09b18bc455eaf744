"""How solutions are checked."""

from dataclasses import dataclass

from mcts_cpu.core.options import option
from mcts_cpu.engine.options import ModelChoice

METHODS = ("symbolic", "direct", "askbd", "solve-first", "hybrid")


@dataclass(frozen=True, kw_only=True)
class CheckOptions(ModelChoice):
    method: str = option("symbolic", "All but symbolic need a model.", choices=METHODS)
    cot: bool = option(False, "Have the model reason before each verdict.")
    seed: int = option(0, "For --shuffle and sampling.")
    temperature: float = option(0.0, "0 is greedy.", at_least=0)
