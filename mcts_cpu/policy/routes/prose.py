"""A solution in words and formulas, whose false arithmetic is mended before it is built on."""

from dataclasses import replace

from mcts_cpu.core.driver import Task
from mcts_cpu.core.state import Prompt, State, Step
from mcts_cpu.policy import thoughts
from mcts_cpu.policy.formats import is_looping
from mcts_cpu.policy.repair import mend
from mcts_cpu.policy.writer import Writer, Written
from mcts_cpu.scoring.boxes import boxed_answer, ends_inside_box

_MAX_REPAIRS = 4


def prompt(writer: Writer, problem: str) -> Prompt:
    return writer.prompt(problem)


def next_step(writer: Writer, state: State, draw: int | None) -> Task[Step]:
    working, room = "".join(step.text for step in state.working), writer.room(state)
    depth = len(state.working)

    def is_over(text: str) -> bool:
        is_whole = writer.format.ends_step(text, depth)
        return is_whole or thoughts.START in text or is_looping(working + text)

    step, reason = yield from writer.write(state, draw, Step(text=""), room, is_over)
    while thoughts.START not in step.text and writer.repair:
        if not (slip := writer.repair(step.text, state.problem, f"{state.problem}\n\n{working}")):
            break
        if not slip.replacement or len(step.repairs) == _MAX_REPAIRS:
            return replace(step, is_final=True)
        tokens, is_whole = mend(step.tokens, step.text, slip, writer.vocabulary)
        text, repairs = writer.vocabulary.decode(tokens), (*step.repairs, slip.evidence)
        step = replace(step, tokens=tokens, text=text, repairs=repairs)
        if not is_whole:
            step, reason = yield from writer.write(state, draw, step, room - len(tokens), is_over)
    if thoughts.START in step.text:
        return (yield from thoughts.think(writer, state, draw, step))
    if reason == "length" and ends_inside_box(step.text):
        step, reason = yield from _close_box(writer, state, draw, step)
    step = replace(step, is_stalled=reason != "stop" or is_looping(working + step.text))
    if reason == "end":
        answer = boxed_answer(working + step.text)
    elif writer.format.ends_at_box or writer.must_answer(state.then(step)):
        answer = boxed_answer(step.text)
    else:
        answer = None
    return replace(step, is_final=answer is not None, answer=answer)


def _close_box(writer: Writer, state: State, draw: int | None, cut: Step) -> Task[Written]:
    """Let the model finish an answer that the token limit fell inside, if it does so soon."""
    whole, reason = yield from writer.write(
        state, draw, cut, writer.format.answer_tokens, lambda text: not ends_inside_box(text)
    )
    return (whole, reason) if reason == "stop" and boxed_answer(whole.text) else (cut, "length")
