"""What the contestants are given to do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from mcts_cpu.core.reading import Selection
from mcts_cpu.models import ModelFile
from mcts_cpu.models.catalogue import TEST_MODEL
from mcts_cpu.models.store import build_once, models_folder, note
from mcts_cpu.problems import load_problems, select_problems
from mcts_cpu.settings import Settings
from mcts_cpu.solver import Solver

from .random_weights import QWEN2_1_5B, write_random_qwen2
from .scripted import Script

_SHAPE_FILE = "random-qwen2.5-1.5b-shape-Q4_K_M.gguf"
_GUIDED = {"model": TEST_MODEL, "reward": "answer", "early_stop": False, "width": 1}


class Size(NamedTuple):
    problems: int
    iterations: int
    reset_problems: int
    """How many of the problems the slowest rival, which takes one at a time, is timed on."""


FULL = {"small": Size(16, 8, 2), "shape": Size(16, 4, 2)}
QUICK = {"small": Size(8, 3, 1), "shape": Size(8, 2, 1)}


class Question(NamedTuple):
    text: str
    answer: str


@dataclass(frozen=True, kw_only=True)
class Workload:
    model: ModelFile
    settings: Settings
    """With every default filled in, so that the rivals can be given the same."""
    source: str
    questions: list[Question]
    script: Script | None = None
    seconds: float = math.inf
    """After which a rival is stopped where it stands."""

    def in_prose(self) -> "Workload":
        """As people sample without this product: one route, no repair, and no end to it."""
        policy = replace(self.settings.policy, routes="prose")
        search = replace(self.settings.search, iterations=1000)
        return replace(
            self, settings=replace(self.settings, policy=policy, search=search, repair=False)
        )

    def doubled(self) -> "Workload":
        """Twice the problems, in twice the batch and cache."""
        engine = self.settings.engine
        assert engine.parallel and engine.cache_tokens
        engine = replace(engine, parallel=2 * engine.parallel, cache_tokens=2 * engine.cache_tokens)
        settings = replace(self.settings, engine=engine)
        return replace(self, settings=settings, questions=2 * self.questions)

    def first(self, count: int) -> "Workload":
        return replace(self, questions=self.questions[:count])


def small_workload(data: str, size: Size, options: Mapping[str, Any]) -> Workload:
    """The test model on real problems."""
    options = {**_GUIDED, "iterations": size.iterations, **options}
    return workload_of(data, size.problems, options)


def workload_of(data: str, problems: int, options: Mapping[str, Any]) -> Workload:
    found = load_problems(data)
    chosen = select_problems((p for p in found.problems if p.answer), Selection(n=problems))
    model, settings = _resolve(options)
    questions = [Question(problem.text, problem.answer or "") for problem in chosen]
    return Workload(model=model, settings=settings, source=found.name, questions=questions)


def shape_workload(size: Size, options: Mapping[str, Any]) -> Workload:
    """Scripted solutions on a model as large as the recommended one."""
    options = {**options, "model": options.get("model") or _shape_model()}
    return scripted_workload(Script(), size.problems, size.iterations, options)


def scripted_workload(
    script: Script, problems: int, iterations: int, options: Mapping[str, Any]
) -> Workload:
    model, settings = _resolve({**_GUIDED, "iterations": iterations, **options})
    questions = [Question(f"Problem {number}", "0") for number in range(problems)]
    return Workload(
        model=model, settings=settings, source="scripted", questions=questions, script=script
    )


def _resolve(options: Mapping[str, Any]) -> tuple[ModelFile, Settings]:
    settings = Settings.of(**options)
    with Solver.of(settings) as solver:
        assert solver.model is not None, "the stub has no speed to measure"
        return solver.model, solver.settings


def _shape_model() -> str:
    """Qwen2.5-1.5B's shape with random weights, made once and kept with the other models."""
    path = models_folder() / _SHAPE_FILE

    def make(scratch: Path) -> Path:
        note(f"Making {_SHAPE_FILE}, which takes a few minutes once")
        return write_random_qwen2(scratch / _SHAPE_FILE, QWEN2_1_5B, quant="Q4_K_M")

    found = build_once(path.parent, lambda: path if path.is_file() else None, make, label=path.stem)
    return str(found)
