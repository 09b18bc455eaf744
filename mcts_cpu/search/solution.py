"""What a search returns."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from mcts_cpu.notation.markdown import as_markdown
from mcts_cpu.search.moves import Rollout
from mcts_cpu.search.node import MCTSNode

STOP_REASONS = {
    "agreement": "enough solutions agreed",
    "thought": "a thought settled the dispute",
    "reward": "a solution earned the full reward",
    "exhausted": "nothing was left to try",
    "iterations": "the iterations ran out",
    "tokens": "the tokens ran out",
    "time": "the time ran out",
    "interrupt": "you interrupted it",
}


def continuation(shown: str, text: str) -> str:
    """What to add to a stream. What a repair took back is out, so its line is written again."""
    return text[len(shown) :] if text.startswith(shown) else "\n" + text.rpartition("\n")[2]


class Alternative(NamedTuple):
    answer: str
    share: float
    """Of the independent rollouts."""


class Iteration(NamedTuple):
    rollout: Rollout
    best: MCTSNode
    """The solution that would be given if the search ended here."""
    generated_tokens: int
    """Spent so far."""
    unsure: bool
    begun: int
    """How many iterations began before it. Of those that overlap, the short ones end first."""


@dataclass(frozen=True, kw_only=True)
class Support:
    """What a strategy can say for its answer."""

    unsure: bool
    """Whether too few rollouts agree or, under a reward, the answer did not earn all of it."""
    confidence: float | None = None
    """The share of the independent rollouts that agree unforced. None under a reward."""
    alternatives: tuple[Alternative, ...] = ()
    """The runners-up, best first."""
    independent_rollouts: int = 0
    """How many rollouts the shares are taken over."""
    routes: tuple[str, ...] = ()
    """The routes along which an independent rollout reached the answer."""


@dataclass(frozen=True, kw_only=True)
class Solution(Support):
    """The answer that a search gives, the evidence for it, and its cost."""

    answer: str | None
    """The content of the final box, or None if no rollout reached one."""
    solution: str
    """The worked steps that end in the answer."""
    forced: bool
    """Whether the model had to be made to answer before it had finished."""
    iterations: int
    generated_tokens: int
    simulated: bool
    """Whether this came from the stub, and so says nothing about the problem."""
    tree: MCTSNode = field(repr=False, compare=False)
    repairs: tuple[str, ...] = ()
    """The false arithmetic that was replaced in the solution as the model wrote it."""
    stop_reason: str | None = None
    """Why the search ended: as a rule a key of `STOP_REASONS`. None while it goes on."""
    history: tuple[Iteration, ...] = field(default=(), repr=False, compare=False)

    @property
    def rollouts(self) -> int:
        """The iterations that wrote a solution. The others visited one again."""
        return sum(not each.rollout.is_revisit for each in self.history)

    def as_json(self) -> dict[str, Any]:
        """What `solve --json` prints."""
        names = ["answer", *(each.name for each in fields(self) if each.repr), "rollouts"]
        alternatives = [each._asdict() for each in self.alternatives]
        return {name: getattr(self, name) for name in names} | {"alternatives": alternatives}

    def _repr_markdown_(self) -> str:
        """For a notebook, which typesets the formulas."""
        caveat = " (simulated)" if self.simulated else " (unsure)" if self.unsure else ""
        answer = "none" if self.answer is None else as_markdown(f"${self.answer}$")
        return f"{as_markdown(self.solution)}\n\n**Answer{caveat}:** {answer}"
