"""What the study measures, and the file that keeps a model's share of it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from mcts_cpu.errors import InputError
from mcts_cpu.files import replace

SYMBOLIC, LIKELIHOOD = "symbolic", "likelihood"


@dataclass(frozen=True)
class Arm:
    """A way to run a model method."""

    title: str
    method: str
    cot: bool = False
    reference: str | None = None
    """`standard` for D's correct solution, `own` for the correct one on the row's route."""


ARMS = {
    "M0": Arm("direct", "direct"),
    "M1": Arm("direct --cot", "direct", cot=True),
    "M2": Arm("askbd", "askbd"),
    "M3": Arm("askbd --cot", "askbd", cot=True),
    "standard": Arm("against the fixed standard solution", "direct", reference="standard"),
    "fitted": Arm("against the correct solution on the same route", "direct", reference="own"),
    "hybrid": Arm("proofs, final answers, then the model", "hybrid"),
}


@dataclass(frozen=True)
class Trial:
    """One method on one row. `likelihood` counts as a method, on the correct rows."""

    method: str
    problem: int
    route: str
    label: str
    seed: int = 0


@dataclass(frozen=True)
class Score:
    trial: Trial
    value: float
    """1 if the step and the type are both right, else 0; or the likelihood score."""
    error_step: int | None = None
    error_type: str | None = None
    tokens: int = 0
    """Generated tokens plus evaluated prompt tokens."""


class Journal:
    """A line of settings, then a line a score, so that a long study can stop and go on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings: dict[str, object] = {}
        self.scores: list[Score] = []
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        try:
            records = [json.loads(line) for line in lines]
            self.settings = dict(records[0]) if records else {}
            self.scores = [Score(Trial(**row.pop("trial")), **row) for row in records[1:]]
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(f"{path} is damaged ({error}); mend it or use another --out") from None

    def require(self, **settings: object) -> None:
        """Scores from other data or another model must not be mixed with these."""
        for name, value in settings.items():
            if self.settings.setdefault(name, value) != value:
                raise InputError(
                    f"{self.path} was made with the {name} {self.settings[name]}, not {value}; "
                    "use another --out"
                )

    def add(self, scores: Sequence[Score]) -> None:
        self.scores += scores
        records = [self.settings, *map(asdict, self.scores)]
        replace(self.path, (json.dumps(row) + "\n" for row in records))

    @property
    def tokens(self) -> int:
        return sum(score.tokens for score in self.scores)
