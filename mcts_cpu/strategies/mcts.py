"""The tree search: UCT under a reward, and else a vote that branches and weighs solutions."""

import math

from mcts_cpu.check.symbolic import check_symbolic
from mcts_cpu.core.state import State
from mcts_cpu.search.strategy import Reward, Strategy, Uct
from mcts_cpu.search.vote import Vote

_SHORT_TOKENS = 160
"""A longer solution may well argue in words alone."""


def checked_weight(state: State) -> float:
    """Discount a solution for each warning sign, by about how much likelier it is to be wrong."""
    checked = check_symbolic(state.problem, [step.text for step in state.working])
    is_short = sum(len(step.tokens) for step in state.steps) < _SHORT_TOKENS
    signs = [
        (state.is_forced, 0.25),
        (is_short and "=" not in state.solution, 0.25),  # With no working, it is mostly a guess.
        (checked.error_step is not None, 0.5),
    ]
    return math.prod(discount for applies, discount in signs if applies)


def make(reward: Reward | None) -> Strategy:
    return Uct(reward) if reward else Vote(root_share=0.75, weigh=checked_weight)
