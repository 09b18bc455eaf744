"""Counts the answers of independent rollouts, and says how far they agree."""

import math
import re
from collections import Counter
from typing import NamedTuple

from mcts_cpu.core.state import State
from mcts_cpu.notation.normaliser import plain
from mcts_cpu.scoring import AnswerPool
from mcts_cpu.search.moves import Rollout
from mcts_cpu.search.node import MCTSNode
from mcts_cpu.search.solution import Alternative, Support

_YES_OR_NO = re.compile(r"(?i)\W*(yes(?= ?[,.;:!])|no(?= ?[,;:!]|\. \D))(?!.*\b(?:yes|no)(?:,|$))")

_WORKED = 0.7
"""The value from which a fork's answer counts as worked out."""


class Ballot(NamedTuple):
    """Where one independent attempt stands."""

    leaf: MCTSNode
    answer: str | None
    """The first answer seen that is equivalent to its own."""
    value: float
    """1 for an answer that was worked out, and 0 for a guess. A fork's lies between."""
    revisions: int

    @property
    def worked_answer(self) -> str | None:
        return self.answer if self.value >= _WORKED else None


class Tally:
    """Each rollout that began afresh has a ballot, and a branch that revises it takes that over.

    So branches add no votes, and an early leader cannot vote for itself.
    """

    def __init__(self) -> None:
        self.ballots: list[Ballot] = []
        self._pool = AnswerPool()

    @property
    def counts(self) -> Counter[str | None]:
        """A guess counts as no answer."""
        return Counter(each.worked_answer for each in self.ballots)

    def pooled(self, state: State) -> str | None:
        """The first answer seen that is equivalent to the state's."""
        return None if state.answer is None else vote_for(state.answer, self._pool)

    def add(self, rollout: Rollout) -> None:
        if rollout.branch is None:
            if rollout.start.is_origin:
                self.ballots.append(self._ballot(rollout.leaf, None))
        elif earlier := self.ballot_of(rollout.branch.revises):
            ballot = self._ballot(rollout.leaf, earlier)
            if ballot.answer is not None or earlier.answer is None or ballot.leaf.state.is_fork:
                self.ballots[self.ballots.index(earlier)] = ballot

    def ballot_of(self, leaf: MCTSNode) -> Ballot | None:
        return next((each for each in reversed(self.ballots) if each.leaf is leaf), None)

    def routes_of(self, answer: str | None) -> set[str]:
        """Those on which it was worked out."""
        ballots = (each for each in self.ballots if answer and each.worked_answer == answer)
        return {each.leaf.state.prompt.route for each in ballots}

    def runner_up(self, leader: str | None) -> int:
        """The highest count among the other answers."""
        others = (n for answer, n in self.counts.items() if answer not in (leader, None))
        return max(others, default=0)

    def support(self, best: State) -> Support:
        """An answer is sure if over half agree, and they are three, or two where routes differ."""
        answer, counts, total = self.pooled(best), self.counts, len(self.ballots)
        votes = counts[answer] if answer else 0
        routes = tuple(sorted(filter(None, self.routes_of(answer))))
        others = (each for each in counts.most_common() if each[0] != answer)
        return Support(
            unsure=2 * votes <= total or votes < (2 if len(routes) > 1 else 3),
            confidence=votes / total if total else 0.0,
            alternatives=tuple(Alternative(other, n / total) for other, n in others if other),
            independent_rollouts=total,
            routes=routes,
        )

    def _ballot(self, leaf: MCTSNode, earlier: Ballot | None) -> Ballot:
        state, answer = leaf.state, self.pooled(leaf.state)
        value = float(answer is not None and not is_guess(state))
        if state.is_fork and answer is not None:
            # An answer that the fork before did not give may be only a stage of the working.
            value = probability(state) / (1 if earlier and earlier.answer == answer else 2)
        return Ballot(leaf, answer, value, earlier.revisions + 1 if earlier else 0)


def probability(fork: State) -> float:
    """That of the answer which a fork gave."""
    return math.exp(fork.steps[-1].logprob)


def vote_for(answer: str, pool: AnswerPool) -> str:
    """The reason that follows a yes or a no does not make it another answer."""
    verdict = _YES_OR_NO.match(plain(answer))
    return pool.representative(verdict[1].lower() if verdict else answer)


def is_guess(state: State) -> bool:
    return state.is_forced or is_unsupported(state)


def is_unsupported(state: State) -> bool:
    """Whether a solution rests on a program that gave no result."""
    if recorded := state.steps[-1].warning_signs:
        return "no result" in recorded
    return not all(each.has_result for each in state.executions[-1:])
