"""Where a model's thought begins and ends."""

import re

from mcts_cpu.core.state import State

START, END = "<think>", "</think>"

_STEP_CHARACTERS = 600
"""A thought's paragraphs are many and short, so several make a step."""


def has_ended(state: State) -> bool:
    return any(step.is_thought and END in step.text for step in state.steps)


def is_open(state: State) -> bool:
    """Some templates begin the thought themselves."""
    if not state.steps:
        return state.rstrip().endswith(START)
    return state.steps[-1].is_thought and END not in state.steps[-1].text


def ends_step(text: str) -> bool:
    """A tag that follows the thought, such as Granite's `<response>`, stays with it."""
    if END in text:
        return not re.search(r"</?\w*$", text)
    return len(text) >= _STEP_CHARACTERS and text.rstrip(" \t").endswith("\n\n")


def closing(thought: str) -> str:
    return END if thought.endswith("\n") else f"\n{END}"
