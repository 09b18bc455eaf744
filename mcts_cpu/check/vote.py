"""A vote that checks the solutions which it counts."""

import math

from mcts_cpu.check.symbolic import check_symbolic
from mcts_cpu.core.state import State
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


def proven_error(state: State) -> int | None:
    texts = ["" if step.is_thought or step.execution else step.text for step in state.steps]
    verdicts = enumerate(check_symbolic(state.problem, texts).steps)
    return next((index for index, step in verdicts if step.certainty == "proven"), None)


def checked_weight(state: State) -> float:
    return math.prod(_DISCOUNTS.get(sign, 1.0) for sign in warning_signs(state))


class CheckedVote(Vote):
    def __init__(self) -> None:
        super().__init__(root_share=0.75, weigh=checked_weight, find_error=proven_error)
