"""A model's thought: where it begins and ends, and how it is held to its budget."""

import re
from dataclasses import replace

from mcts_cpu.core.driver import Task
from mcts_cpu.core.state import THOUGHT_END, State, Step
from mcts_cpu.policy.formats import is_looping
from mcts_cpu.policy.writer import Writer

START, END = "<think>", THOUGHT_END

_STEP_CHARACTERS = 600
"""A thought's paragraphs are many and short, so several make a step."""
_TAG_TOKENS = 8
"""Room for a tag that follows the end of a thought."""


def think(writer: Writer, state: State, draw: int | None, begun: Step) -> Task[Step]:
    """Write part of a thought. One that runs out, loops or breaks off is closed."""
    is_second = any(step.is_thought and END in step.text for step in state.steps)
    room = 0 if is_second else _room(writer, state) - len(begun.tokens)
    earlier, begun = state.solution, replace(begun, is_thought=True)
    step, reason = yield from writer.write(
        state, draw, begun, room, lambda text: ends_step(text) or is_looping(earlier + text)
    )
    if END not in step.text and (reason != "stop" or is_looping(earlier + step.text)):
        ending = closing(step.text)
        step = yield from writer.insert(state, draw, step, ending, _TAG_TOKENS, ends_step)
        step = replace(step, cuts_thought=True)
    return replace(step, is_stalled=is_second)


def is_open(state: State) -> bool:
    """Some templates begin the thought themselves."""
    return state.steps[-1].is_open if state.steps else state.rstrip().endswith(START)


def ends_step(text: str) -> bool:
    """A tag that follows the thought, such as Granite's `<response>`, stays with it."""
    if END in text:
        return not re.search(r"</?\w*$", text)
    return len(text) >= _STEP_CHARACTERS and text.rstrip(" \t").endswith("\n\n")


def closing(thought: str) -> str:
    return END if thought.endswith("\n") else f"\n{END}"


def _room(writer: Writer, state: State) -> int:
    """How many more tokens of thought may follow, leaving room to write the solution out."""
    spent = sum(len(step.tokens) for step in state.steps if step.is_thought)
    left = writer.context_left(state)
    for_working = min(writer.max_tokens, (left + spent) // 2)
    return int(min(writer.options.thought_tokens - spent, left - for_working))
