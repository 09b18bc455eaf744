"""How well a checker's verdicts agree with labels."""

from collections.abc import Iterable
from dataclasses import dataclass

from mcts_cpu.check.verdicts import CheckResult


@dataclass(frozen=True)
class Label:
    """The truth about one solution."""

    error_step: int | None
    """The first wrong step, counted from 1; None for a correct solution."""
    error_type: str | None = None
    """None for a correct solution, and where the labels name no types (ProcessBench)."""

    def matches(self, result: CheckResult) -> bool:
        """Whether the result names this step and, if there is one, this type."""
        return result.error_step == self.error_step and self.error_type in (None, result.error_type)


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> "Share":
        outcomes = list(outcomes)
        return cls(sum(outcomes), len(outcomes))

    @property
    def rate(self) -> float | None:
        return self.count / self.total if self.total else None

    def __str__(self) -> str:
        return "no rows" if self.rate is None else f"{self.rate:.1%} ({self.count}/{self.total})"


@dataclass(frozen=True)
class Metrics:
    accuracy: Share
    """Rows with the right step and type together."""
    by_type: dict[str, Share]
    """The same among the rows of each labelled type of error."""
    located: Share
    """Wrong solutions whose first wrong step was named, whatever type it was given."""
    passed: Share
    """Correct solutions in which no error was found."""
    false_alarms: Share
    """Correct solutions in which one was."""

    @property
    def f1(self) -> float | None:
        """ProcessBench's F1: the harmonic mean of the accuracy on wrong and on correct rows."""
        wrong, correct = self.located.rate, self.passed.rate
        if wrong is None or correct is None:
            return None
        return 2 * wrong * correct / (wrong + correct) if wrong + correct else 0.0


def measure(labels: Iterable[Label], results: Iterable[CheckResult | None]) -> Metrics:
    """Compare results with their labels. None, for a row that could not be checked, is a miss."""
    rows = list(zip(labels, results, strict=True))
    hits = [(label.error_type, bool(result and label.matches(result))) for label, result in rows]
    # The labelled step and the step found, which is 0 where the row could not be checked.
    steps = [(label.error_step, result.error_step if result else 0) for label, result in rows]
    types = sorted({kind for kind, _ in hits if kind})
    return Metrics(
        accuracy=Share.of(hit for _, hit in hits),
        by_type={kind: Share.of(hit for own, hit in hits if own == kind) for kind in types},
        located=Share.of(found == wrong for wrong, found in steps if wrong),
        passed=Share.of(found is None for wrong, found in steps if not wrong),
        false_alarms=Share.of(bool(found) for wrong, found in steps if not wrong),
    )
