"""The search loop: cycles of the four phases, and a record of the answer after each."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from mcts_cpu.core.driver import Task, complete, gather
from mcts_cpu.core.requests import BudgetSpent
from mcts_cpu.core.state import Policy, State
from mcts_cpu.limits import require_number
from mcts_cpu.scoring import AnswerPool
from mcts_cpu.search.node import MCTSNode
from mcts_cpu.search.options import SearchOptions
from mcts_cpu.search.phases import Reward, Rollout, backpropagate, uct_search


@dataclass(frozen=True)
class Iteration:
    rollout: Rollout
    best: MCTSNode
    """The solution that would be given if the search ended here."""
    generated_tokens: int
    """Spent so far."""


class Search:
    """One tree. Its answer is that of the most-visited path.

    No decision reads the remaining budget, so a short search is the beginning of a long one.
    """

    def __init__(self, root: MCTSNode, policy: Policy, reward: Reward) -> None:
        self.root = root
        self.history: list[Iteration] = []
        self.on_iteration: Callable[[], None] = lambda: None
        self._pool = AnswerPool()
        self._policy = policy
        self._reward = reward

    def best(self) -> MCTSNode:
        return self.root.most_visited_leaf()

    def is_settled(self) -> bool:
        """Whether more iterations could not improve the answer."""
        return self.best().q >= 1

    def pooled_answer(self, state: State) -> str | None:
        """The first answer of this search that is equivalent to the state's."""
        return None if state.answer is None else self._pool.representative(state.answer)

    def tally(self) -> Counter[str | None]:
        """The answers of the rollouts that began at the root, and so share nothing."""
        rollouts = (iteration.rollout for iteration in self.history)
        return Counter(self.pooled_answer(r.leaf.state) for r in rollouts if r.start is self.root)

    def run(self, iterations: int, width: int = 1) -> Task[None]:
        """Search with `width` iterations open at a time, until done or out of tokens or time."""
        try:
            while len(self.history) < iterations and not self._is_over():
                count = min(width, iterations - len(self.history))
                if not any((yield from gather(self._iterate() for _ in range(count)))):
                    break
        except BudgetSpent:
            self._revisit_best(iterations)

    def conclude(self) -> Task[None]:
        """Force an answer from the longest path, unscored, when no rollout could finish."""
        node = max(self.root.descendants(), key=lambda node: len(node.state))
        if not node.is_terminal:
            node = node.child_for((yield from self._policy.conclude(node.state)))
        backpropagate(node, 0.0)
        self._record(Rollout(self.root, node, 0.0))

    def _cycle(self) -> Task[Rollout | None]:
        return uct_search(self.root, self._policy, self._reward)

    def _iterate(self) -> Task[bool]:
        rollout = yield from self._cycle()
        if rollout:
            self._record(rollout)
        return rollout is not None

    def _record(self, rollout: Rollout) -> None:
        spent = self.root.state.prompt.meter.generated_tokens
        self.history.append(Iteration(rollout, self.best(), spent))
        self.on_iteration()

    def _is_over(self) -> bool:
        if not self.history:
            return False
        if self.root.is_exhausted:
            # Revisits cost no tokens, and still have to carry the best solution to the top.
            return self.best().q >= self._top_scorer().q
        return self.root.options.early_stop and self.is_settled()

    def _top_scorer(self) -> MCTSNode:
        return max((each.rollout.leaf for each in self.history), key=lambda leaf: leaf.q)

    def _revisit_best(self, iterations: int) -> None:
        """Nothing more can be written, so the iterations that are left go where they are free."""
        while 0 < len(self.history) < iterations and self.best().q < (top := self._top_scorer()).q:
            backpropagate(top, top.q)
            self._record(Rollout(top, top, top.q))


def run_mcts(
    root_state: State,
    num_iterations: int = 100,
    *,
    policy: Policy,
    reward: Reward,
    c: float = 1.4,
    max_children: int = 5,
    early_stop: bool = True,
) -> MCTSNode:
    """Search from `root_state`, which `policy.start(problem)` gives, and return the tree's root.

    `reward` scores a finished state from 0 to 1. The answer is that of the most-visited path:
    `root.most_visited_leaf().state.answer`.
    """
    require_number("iterations", num_iterations, whole=True, at_least=1)
    if not isinstance(root_state, State):
        raise TypeError("root_state must come from policy.start(problem)")
    options = SearchOptions(c=c, max_children=max_children, early_stop=early_stop)
    search = Search(MCTSNode(root_state, options=options), policy, reward)
    complete(search.run(num_iterations), policy.engine)
    return search.root
