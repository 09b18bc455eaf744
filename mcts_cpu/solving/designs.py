"""The blind strategies, as settings of one vote. docs/results.md has what each part adds."""

import math

from mcts_cpu.check.symbolic import check_symbolic
from mcts_cpu.core.state import State
from mcts_cpu.search.vote import VoteDesign

_SHORT_TOKENS = 160
"""A longer solution may well argue in words alone."""


def equal_weight(_state: State) -> float:
    return 1.0


def checked_weight(state: State) -> float:
    """Discount a solution for each doubt about it, by about how much likelier it is to be wrong."""
    checked = check_symbolic(state.problem, [step.text for step in state.working])
    is_short = sum(len(step.tokens) for step in state.steps) < _SHORT_TOKENS
    doubts = [
        (state.is_forced, 0.25),
        (is_short and "=" not in state.solution, 0.25),  # With no working, it is mostly a guess.
        (checked.error_step is not None, 0.5),
    ]
    return math.prod(discount for applies, discount in doubts if applies)


MCTS = VoteDesign(root_share=0.75, starts_greedy=True, weigh=checked_weight)

MAJORITY = VoteDesign(root_share=1.0, starts_greedy=False, weigh=equal_weight)
"""Independent samples, one vote each."""
