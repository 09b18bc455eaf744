"""Every option of a search and of a problem set, built from flat keywords and logged as them."""

import os
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

from mcts_cpu import strategies
from mcts_cpu.core.options import Options, declared, option, take
from mcts_cpu.core.plugins import names_in
from mcts_cpu.engine.options import EngineOptions
from mcts_cpu.errors import InputError, UnknownOption
from mcts_cpu.policy.options import PolicyOptions
from mcts_cpu.search.options import SearchOptions

_BASELINES = ("greedy", "majority")
_GROUPS = {"search": SearchOptions, "policy": PolicyOptions, "engine": EngineOptions}


@dataclass(frozen=True, kw_only=True)
class ModelChoice(Options):
    model: str = option(
        "auto",
        "A catalogue name, a .gguf file, ollama:NAME[:TAG], owner/repo[:file.gguf] or a folder "
        "of safetensors.",
    )
    quant: str | None = option(None, "Quantization of a converted model, such as Q4_K_M or Q8_0.")


@dataclass(frozen=True, kw_only=True)
class Settings(ModelChoice):
    strategy: str | Callable[[], Any] = option(
        "mcts", "How to search; greedy and majority are baselines.", choices=names_in(strategies)
    )
    reward: str | Callable[[Any], Any] = option(
        "vote",
        "answer is guided by the reference, and only for problem sets; the others are blind.",
        shown="answer for a problem set, else vote",
        choices=("answer", "vote", "askbd"),
    )
    repair: bool | None = option(
        None, "Mend false arithmetic in each new step.", shown="on for a blind mcts"
    )
    search: SearchOptions = SearchOptions()
    policy: PolicyOptions = PolicyOptions()
    engine: EngineOptions = EngineOptions()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.strategy in _BASELINES and self.reward != "vote":
            raise InputError(
                f"--strategy {self.strategy} is a blind baseline and takes no --reward but vote"
            )

    @classmethod
    def of(cls, **given: Any) -> "Settings":
        """Sort flat keywords into their groups. None stands for an option's default."""
        if isinstance(given.get("model"), os.PathLike):
            given["model"] = os.fspath(given["model"])
        if given.get("early_stop") is None:
            given["early_stop"] = given.get("strategy") not in _BASELINES
        if given.get("strategy") == "greedy":
            given["iterations"] = 1
        groups = {name: take(group, given) for name, group in _GROUPS.items()}
        settings = replace(take(cls, given), **groups)
        if given:
            raise UnknownOption(min(given), settings.flat())
        return settings

    @property
    def is_guided(self) -> bool:
        return self.reward == "answer"

    @property
    def repairs(self) -> bool:
        by_default = self.strategy not in _BASELINES and not self.is_guided
        return by_default if self.repair is None else self.repair

    def blind(self) -> "Settings":
        """The settings for a problem that has no reference answer."""
        return replace(self, reward="vote") if self.is_guided else self

    def flat(self) -> dict[str, Any]:
        options = {each.name: getattr(self, each.name) for each, _ in declared(self)}
        for group in _GROUPS:
            options |= asdict(getattr(self, group))
        return options | {"repair": self.repairs}


def _named(help: str, shown: str | None = None) -> Any:
    return option(None, help, shown=shown, metavar="NAME")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How a table is read: the keywords of `load_problems`."""

    split: str | None = _named("Split of a data set on the Hub.", "test, or its only split")
    encoding: str | None = _named("Encoding of a text file, such as cp1252 or utf-16.", "UTF-8")
    sheet: str | None = _named("Sheet of an XLSX workbook, when several hold a table.")
    problem_column: str | None = _named("Column of the problems.", "problem or question")
    answer_column: str | None = _named("Column of the reference answers.", "answer")
    id_column: str | None = _named("Column that identifies a row.", "id or unique_id")


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which rows of a table are taken."""

    n: int | None = option(None, "Take the first N problems.", shown="all")
    offset: int = option(0, "Skip this many problems first.")
    subject: tuple[str, ...] = option((), "Keep this subject; may be repeated.")
    level: tuple[int, ...] = option((), "Keep this level; may be repeated.")
    shuffle: bool = option(False, "Shuffle the problems before taking any.")

    def choose(self, rows: Iterable[Any], seed: int) -> list[Any]:
        from mcts_cpu.problems import select_problems

        choice = asdict(self)
        subjects, levels = choice.pop("subject"), choice.pop("level")
        return select_problems(rows, subjects=subjects, levels=levels, seed=seed, **choice)


SOLVER_OPTIONS = (Settings, *_GROUPS.values())
RUN_OPTIONS = (Selection, Reading, *SOLVER_OPTIONS)
