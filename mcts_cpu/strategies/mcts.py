"""The tree search: UCT under a reward, and else a vote that branches and weighs solutions."""

import math

from mcts_cpu.check.symbolic import check_symbolic
from mcts_cpu.core.state import State
from mcts_cpu.search.step_reward import BoundedUct, StepReward
from mcts_cpu.search.strategy import Reward, Strategy, Uct
from mcts_cpu.search.vote import Vote, is_unsupported

_SHORT_TOKENS = 160
"""A longer solution may well argue in words alone."""

_DISCOUNTS = {"forced": 0.25, "no working": 0.25, "no result": 0.25, "faulted": 0.5}
"""About how much likelier each warning sign makes a solution to be wrong."""


def warning_signs(state: State) -> list[str]:
    if (recorded := state.steps[-1].warning_signs) is not None:
        return list(recorded)
    prose = [] if state.executions else [step.text for step in state.working]
    is_short = sum(step.written for step in state.steps) < _SHORT_TOKENS
    signs = {
        "forced": state.is_forced,
        "no working": is_short and "=" not in state.solution and not state.executions,
        "no result": is_unsupported(state),
        "faulted": check_symbolic(state.problem, prose).error_step is not None,
    }
    return [sign for sign, applies in signs.items() if applies]


def checked_weight(state: State) -> float:
    return math.prod(_DISCOUNTS.get(sign, 1.0) for sign in warning_signs(state))


def make(reward: Reward | None) -> Strategy:
    if isinstance(reward, StepReward):
        return BoundedUct(reward)
    return Uct(reward) if reward else Vote(root_share=0.75, weigh=checked_weight)
