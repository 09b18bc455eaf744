"""The blind tree search: a vote that branches where there is evidence, and thinks in a dispute."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from mcts_cpu.search.evidence import proven_error
from mcts_cpu.search.moves import Branch, Move, Rollout
from mcts_cpu.search.node import MCTSNode
from mcts_cpu.search.tally import Ballot
from mcts_cpu.search.vote import Vote


class Prospect(NamedTuple):
    """What an attempt on a route is likely to give, and to cost."""

    weight: float
    """Of its answer in the vote."""
    decay: float
    """What is left of its gain after each try that did not settle the problem."""
    tokens: int

    def worth(self, tries: int, tokens: float, room: float = 1.0) -> float:
        """The logarithm of the gain a token. `room` is the share of the weight yet to be won."""
        return math.log(self.weight * room / max(1, tokens)) + tries * math.log(self.decay)


_PROSE = Prospect(weight=1.0, decay=0.5, tokens=550)
_PROGRAM = Prospect(weight=1.0, decay=0.1, tokens=130)
"""A second program mostly repeats the first one's error, or its misreading."""
_THOUGHT = Prospect(weight=4.5, decay=0.1, tokens=3000)
"""On a hard problem, quick attempts can share a wrong guess that a thought gets past."""

_FIRST_FORK, _BETWEEN_FORKS = 1024, 512
"""In tokens. A shorter thought has seldom reached an answer."""
_LEAST_ROOM = 0.01
"""Even a thought that is sure of its answer goes on, once all else has been tried often."""


class Option(NamedTuple):
    worth: float
    move: Move


class BranchingVote(Vote):
    """Makes the move with the highest likely gain for its tokens."""

    def __init__(self) -> None:
        super().__init__()
        self._branches: list[Option] = []

    def select(self, root: MCTSNode) -> Move | None:
        cheap = self.first_routes(root) or [root]
        if untried := [route for route in cheap if not route.tries]:
            return Move(untried[0], ends_at_fault=True)
        if any(route.open_visits for route in root.routes if route not in cheap):
            return None  # Quicker attempts would use up the iterations before the thought ends.
        if root.options.early_stop and not all(map(self._can_go_on, self._thoughts(root))):
            return None  # Quick attempts seldom solve what a whole thought did not.
        option = max([*self._branches, *self._attempts(root, cheap)], key=lambda each: each.worth)
        if option.move.branch:
            self._branches.remove(option)
        return option.move

    def first_routes(self, root: MCTSNode) -> list[MCTSNode]:
        """Thinking waits for a dispute, unless it is named first."""
        others = [route for route in root.routes[1:] if _prospect(route) is not _THOUGHT]
        return root.routes[:1] + others

    def observe(self, rollout: Rollout) -> None:
        super().observe(rollout)
        ballot = self.tally.ballot_of(rollout.leaf)
        if ballot and (option := _branch_off(ballot)):
            self._branches.append(option)

    def reason_to_stop(self, root: MCTSNode) -> str | None:
        is_over = root.options.early_stop and self._is_thought_out(root)
        return super().reason_to_stop(root) or ("thought" if is_over else None)

    def rank(self, ballots: list[Ballot]) -> tuple[float, ...]:
        """Guesses decide only among equals, and the likeliest of them first."""
        worked = (_prospect(each.leaf).weight for each in ballots if each.worked_answer)
        return sum(worked), sum(each.value for each in ballots), *super().rank(ballots)

    def _thoughts(self, root: MCTSNode) -> list[Ballot]:
        """Those about a dispute."""
        cheap = self.first_routes(root)
        return [b for route in root.routes if route not in cheap for b in self._ballots_on(route)]

    def _can_go_on(self, thought: Ballot) -> bool:
        """A thought that ends with no answer keeps its last fork's ballot, but has no move left."""
        revised = (each.move.branch.revises for each in self._branches if each.move.branch)
        return thought.leaf.state.is_fork and any(leaf is thought.leaf for leaf in revised)

    def _is_thought_out(self, root: MCTSNode) -> bool:
        """Whether the leader is what a thought worked out, without being cut short."""
        return any(
            ballot.worked_answer and not any(step.cuts_thought for step in ballot.leaf.state.steps)
            for ballot in self._thoughts(root)
            if ballot in self._leading()
        )

    def _attempts(self, root: MCTSNode, cheap: list[MCTSNode]) -> Iterator[Option]:
        """A fresh start on each route that is open. One that ended in a guess counts twice."""
        has_tried = len(self._ballots_on(cheap[0])) >= 2 and all(route.visits for route in cheap)
        is_disputed = has_tried and not self.is_settled(root)
        for route in root.routes or [root]:
            if route in cheap or is_disputed:
                ballots = self._ballots_on(route)
                tries = len(ballots) + route.open_visits + sum(not b.value for b in ballots)
                forks_at = None if route in cheap else _FIRST_FORK
                move = Move(route, sampled=True, ends_at_fault=True, forks_at=forks_at)
                yield Option(_prospect(route).worth(tries, _prospect(route).tokens), move)

    def _ballots_on(self, route: MCTSNode) -> list[Ballot]:
        return [each for each in self.tally.ballots if route in each.leaf.lineage()]


def _branch_off(ballot: Ballot) -> Option | None:
    """The move that takes up an attempt where there is cause to, if there is one."""
    leaf, state, prospect = ballot.leaf, ballot.leaf.state, _prospect(ballot.leaf)
    tries = ballot.revisions + 1
    if state.is_fork:
        cause = f"the thought goes on, as its answer so far has a value of {ballot.value:.2f}"
        start = _node_before(leaf, len(state.steps) - 1)
        forks_at = start.state.written + _BETWEEN_FORKS
        move = Move(start, sampled=True, branch=Branch(leaf, cause), forks_at=forks_at)
        return Option(prospect.worth(0, _BETWEEN_FORKS, max(_LEAST_ROOM, 1 - ballot.value)), move)
    if state.fault is not None and leaf.parent and len(leaf.steps) == 1:
        branch = Branch(leaf, f"a program failed with {state.executions[-1].error}")
        move = Move(leaf.parent, branch=branch, retries=leaf, ends_at_fault=True)
        return Option(prospect.worth(tries, prospect.tokens / 2), move)
    if leaf.is_terminal and (error := proven_error(state)):
        start = _node_before(leaf, error.step)
        branch = Branch(leaf, f"a step was proven wrong: {error.evidence}")
        share = 1 - len(start.state.steps) / len(state.steps)
        move = Move(start, expands=True, sampled=True, branch=branch, ends_at_fault=True)
        return Option(prospect.worth(tries, prospect.tokens * share), move)
    return None


def _prospect(node: MCTSNode) -> Prospect:
    return {"program": _PROGRAM, "thinking": _THOUGHT}.get(node.state.prompt.route, _PROSE)


def _node_before(leaf: MCTSNode, index: int) -> MCTSNode:
    """The last node ahead of a solution's step."""
    return next(node for node in leaf.lineage() if len(node.state.steps) <= index)
