"""The four phases of Monte Carlo tree search, and one cycle of them.

The phases that need the model are tasks: generators that yield its requests.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass

from mcts_cpu.core.driver import Task
from mcts_cpu.core.state import Policy, State
from mcts_cpu.search.node import MCTSNode

Reward = Callable[[State], float | Task[float]]
"""Scores a finished solution from 0 to 1."""


@dataclass(frozen=True)
class Rollout:
    start: MCTSNode
    """The node that was selected."""
    leaf: MCTSNode
    reward: float


def select(root: MCTSNode, c: float = 1.4) -> MCTSNode:
    """Follow UCB1 down to a node that can take another child, or that ends a solution."""
    node = root
    while node.is_fully_expanded() and node.children:
        node = node.best_child(c)
    return node


def expand(node: MCTSNode, policy: Policy) -> Task[MCTSNode | None]:
    """Sample until a step is new, and return its node. None if this node has no new step."""
    while node.has_room():
        child = yield from _take_step(node, policy, sampled=True)
        if child.multiplicity == 1:
            return child
    _mark_exhausted(node)
    return None


def rollout(node: MCTSNode, policy: Policy, *, sampled: bool = False) -> Task[MCTSNode]:
    """Continue, greedily unless told otherwise, to an answer. The steps stay in the tree."""
    while not node.is_terminal:
        node = yield from _take_step(node, policy, sampled=sampled)
    return node


def backpropagate(node: MCTSNode, reward: float) -> None:
    """Add a visit and its reward to a node and all its ancestors."""
    for each in node.lineage():
        each.update(reward)
    _mark_exhausted(node)


def uct_search(
    root: MCTSNode,
    policy: Policy,
    reward: Reward,
    *,
    sampled: bool = False,
    starts_greedy: bool = True,
) -> Task[Rollout | None]:
    """One cycle of the four phases. Returns None when it finds nothing to try.

    A tree's first cycle is the greedy solution, unless `starts_greedy` is off. With `sampled`,
    a rollout is a plain sample from the selected node, whether or not its first step is new.
    """
    while not root.is_closed():
        start = select(root, root.options.c)
        if start.is_fully_expanded() and not start.is_terminal:
            break  # Iterations in flight are writing all the children that it may have.
        is_greedy_root = starts_greedy and not (root.visits or root.open_visits)
        _add_virtual_loss(start, 1)
        try:
            if is_greedy_root or sampled or start.is_terminal:
                child = start
            elif (expanded := (yield from expand(start, policy))) is None:
                continue
            else:
                child = expanded
            is_varied = (sampled or root.options.sampled_rollouts) and not is_greedy_root
            leaf = yield from rollout(child, policy, sampled=is_varied)
            value = yield from _score(leaf.state, reward)
        finally:
            _add_virtual_loss(start, -1)
        backpropagate(leaf, value)
        return Rollout(start, leaf, value)
    return None


def _score(state: State, reward: Reward) -> Task[float]:
    value = reward(state)
    score = float((yield from value) if isinstance(value, Generator) else value)
    if not 0 <= score <= 1:
        raise ValueError(f"a reward must be from 0 to 1, not {score}")
    return score


def _take_step(node: MCTSNode, policy: Policy, *, sampled: bool) -> Task[MCTSNode]:
    draw = node.draws if sampled else None
    node.draws += sampled
    node.open_steps += 1
    try:
        step = yield from policy.next_step(node.state, draw)
    finally:
        node.open_steps -= 1
    child = node.child_for(step)
    node.duplicates = node.duplicates + 1 if child.multiplicity > 1 else 0
    return child


def _add_virtual_loss(node: MCTSNode, count: int) -> None:
    for each in node.lineage():
        each.open_visits += count


def _mark_exhausted(node: MCTSNode) -> None:
    for each in node.lineage():
        is_complete = not (each.has_room() or each.open_steps)
        each.is_exhausted = is_complete and all(child.is_exhausted for child in each.children)
