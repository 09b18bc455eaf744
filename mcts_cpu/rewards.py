"""Rewards that score one finished solution by itself."""

from typing import TYPE_CHECKING

from mcts_cpu.check.judging.askbd import ask_before_detection
from mcts_cpu.core.driver import Task
from mcts_cpu.core.requests import ContextOverflow
from mcts_cpu.core.state import State
from mcts_cpu.policy.chat import Chat
from mcts_cpu.scoring import is_correct
from mcts_cpu.search.strategy import Reward

if TYPE_CHECKING:
    from mcts_cpu.engine.engine import Engine


def reward_for(name: str, reference: str | None, engine: "Engine | None") -> Reward | None:
    """None stands for the vote. This is the reference answer's only way into a search."""
    if name == "answer" and reference is not None:
        return lambda state: float(matches(state.answer, reference))
    if name == "askbd" and engine is not None:
        return askbd_reward(Chat(engine))
    return None


def matches(answer: str | None, reference: str) -> bool:
    """Whether the content of a box equals the reference."""
    return answer is not None and is_correct(f"\\boxed{{{answer}}}", reference)


def askbd_reward(chat: Chat) -> Reward:
    """1 if the AskBD detector finds no wrong step. 0 if it does, or cannot fit the solution."""

    def reward(state: State) -> Task[float]:
        if state.answer is None:
            return 0.0
        steps = [text for step in state.working if (text := step.text.strip())]
        try:
            result = yield from ask_before_detection(
                chat, state.problem, steps, meter=state.prompt.meter, first_error_only=True
            )
        except ContextOverflow:
            return 0.0
        return float(result.error_step is None)

    return reward
