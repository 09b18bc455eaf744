"""The four phases of Monte Carlo tree search, and one cycle of them.

The phases that need the model are tasks: generators that yield its requests. Compose them with
`yield from`, and run the result with `Solver.complete`.
"""

from mcts_cpu.core.driver import Task, result_of
from mcts_cpu.core.requests import BudgetSpent
from mcts_cpu.core.state import Policy, Step
from mcts_cpu.search.node import MCTSNode
from mcts_cpu.search.node import select as select
from mcts_cpu.search.strategy import Reward, Rollout, Strategy, Uct, as_reward


def iterate(root: MCTSNode, policy: Policy, strategy: Strategy) -> Task[Rollout | None]:
    """Select, expand, roll out and backpropagate. Returns None if there is nothing to try."""
    while move := strategy.select(root):
        if move.start.routes:  # The strategy leaves the route open, so they take turns.
            move = move._replace(start=move.start.least_tried_route())
        with move.start.virtual_loss():
            child = (yield from expand(move.start, policy)) if move.expands else move.start
            if child is None:
                continue
            origin = next(node for node in child.lineage() if node is root or node.is_origin)
            leaf = yield from rollout(child, policy, sampled=move.sampled, within=origin)
            reward = as_reward((yield from result_of(strategy.score(leaf.state))))
        backpropagate(leaf, reward)
        is_greedy = not (move.expands or move.sampled)
        strategy.observe(finished := Rollout(move.start, leaf, reward, is_greedy))
        return finished
    return None


def expand(node: MCTSNode, policy: Policy) -> Task[MCTSNode | None]:
    """Sample steps from `node` until one is new. Returns that child, or None if none is."""
    while node.has_room():
        child = yield from _take_step(node, policy, sampled=True, within=node)
        if child.multiplicity == 1:
            return child
    _mark_exhausted(node)
    return None


def rollout(
    node: MCTSNode, policy: Policy, *, sampled: bool = False, within: MCTSNode | None = None
) -> Task[MCTSNode]:
    """Take steps from `node` to an answer, greedily unless `sampled`. Returns the last node.

    The steps stay in the tree, below `within` (by default `node`).
    """
    within = within or node
    while not node.is_terminal:
        node = yield from _take_step(node, policy, sampled=sampled, within=within)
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
    """One cycle of the four phases under a reward. Returns its `start`, `leaf` and `reward`.

    A tree's first cycle is the greedy solution, unless `starts_greedy` is off. With `sampled`,
    a rollout is a plain sample from the selected node, whether or not its first step is new.
    """
    return iterate(root, policy, Uct(reward, sampled=sampled, starts_greedy=starts_greedy))


def _take_step(
    node: MCTSNode, policy: Policy, *, sampled: bool, within: MCTSNode
) -> Task[MCTSNode]:
    draw = node.draws if sampled else None
    node.draws += sampled
    node.open_steps += 1
    try:
        step = yield from result_of(policy.next_step(node.state, draw))
    except BudgetSpent as spent:
        if isinstance(spent.unfinished, Step) and spent.unfinished.text.strip():
            node.unfinished.append(spent.unfinished)
        raise
    finally:
        node.open_steps -= 1
    # Turning a sample away would bias a vote. So a step that a full node cannot take hangs from
    # the nearest ancestor that can, as one child with the steps that lead to it.
    parent, steps = node, [step]
    while parent is not within and parent.parent and not parent.can_take(*steps):
        parent.multiplicity = max(1, parent.multiplicity - 1)
        parent, steps = parent.parent, [*parent.steps, *steps]
    child = parent.child_for(*steps)
    node.duplicates = node.duplicates + 1 if child.multiplicity > 1 else 0
    return child


def _mark_exhausted(node: MCTSNode) -> None:
    for each in node.lineage():
        is_complete = not (each.has_room() or each.open_steps)
        each.is_exhausted = is_complete and all(child.is_exhausted for child in each.children)
