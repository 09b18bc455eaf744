"""What a command's options ask for, checked before any model loads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mcts_cpu.problems import Problem, ProblemSet, load_problems, select_problems
from mcts_cpu.runs.records import Json
from mcts_cpu.solving.settings import Settings

_READING = ("split", "encoding", "sheet", "problem_column", "answer_column", "id_column")


@dataclass(frozen=True)
class Plan:
    settings: Settings
    problems: Sequence[Problem]
    selection: Json
    """The options that chose the problems."""
    warning: str | None
    """Why the problems are not the ones that were hoped for."""

    @classmethod
    def of(cls, options: Json, load: Callable[..., ProblemSet] = load_problems) -> "Plan":
        """`options` holds every option of `run` that bears on its results."""
        options = dict(options)
        data, n = options.pop("data"), options.pop("n")
        subjects, levels = [*options.pop("subject")], [*options.pop("level")]
        choice = {name: options.pop(name) for name in ("offset", "shuffle")}
        reading = {name: options.pop(name) for name in _READING}
        if options["reward"] is None and options["strategy"] == "mcts":
            options["reward"] = "answer"
        settings = Settings.of(**options)
        source = load(data, **reading)
        problems = select_problems(
            source.problems, n=n, subjects=subjects, levels=levels, seed=options["seed"], **choice
        )
        if all(problem.answer is None for problem in source.problems):
            settings = settings.blind()
        selection = choice | reading | {"data": source.name, "subject": subjects, "level": levels}
        return cls(settings, problems, selection, source.warning)

    @property
    def options(self) -> Json:
        """None stands where the model or the machine has yet to decide."""
        return self.settings.flat() | self.selection
