"""Steps written by a language model. Every solution ends in an answer, forced if need be."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from mcts_cpu.engine.driver import Task
from mcts_cpu.engine.requests import ContextOverflow, Continuation, Generate, Sampling
from mcts_cpu.policy.options import PolicyOptions
from mcts_cpu.policy.repair import mend
from mcts_cpu.policy.state import Prompt, Repair, State, Step
from mcts_cpu.policy.styles import ANSWER_OPENING, STYLES, few_shot_prompt
from mcts_cpu.scoring import ends_inside_box, last_box

if TYPE_CHECKING:
    from mcts_cpu.engine.engine import Engine

_MAX_REPAIRS = 4
_OPENING_TOKENS = 32
"""Room for a forced answer's opening, and for a repair that lengthens a step."""


class ModelPolicy:
    def __init__(
        self, engine: "Engine", options: PolicyOptions, repair: Repair | None = None
    ) -> None:
        name = options.prompt_style or ("chat" if engine.has_chat_template else "few-shot")
        self._style = style = STYLES[name]
        self.engine = engine
        self._vocabulary = engine.vocabulary
        self._repair = repair
        self._temperature = options.temperature or style.temperature
        self._max_tokens = options.max_rollout_tokens or style.max_rollout_tokens
        given = options.system_prompt
        self._system_prompt = style.system_prompt if given is None else given
        self.options = replace(
            options,
            prompt_style=name,
            system_prompt=self._system_prompt,
            temperature=self._temperature,
            max_rollout_tokens=self._max_tokens,
        )

    def start(self, problem: str) -> State:
        if self.options.prompt_style == "chat":
            text, tokens = self.engine.chat_prompt(self._system_prompt, problem)
        else:
            text = few_shot_prompt(self._system_prompt, problem)
            tokens = self._vocabulary.opening + self._vocabulary.encode(text)
        state = State(Prompt(problem=problem, text=text, tokens=tuple(tokens)))
        if self._room(state) <= 0:
            raise ContextOverflow(
                f"the prompt takes {len(tokens):,} tokens, which leaves no room for a solution "
                f"in a context of {self.engine.ctx:,} (--ctx)"
            )
        return state

    def next_step(self, state: State, draw: int | None) -> Task[Step]:
        if not self._must_answer(state):
            step = yield from self._reason(state, draw)
            if step.text.strip() or step.is_final:
                return step
        return (yield from self._force_answer(state, draw, self._style.answer_tokens))

    def conclude(self, state: State) -> Task[Step]:
        meter = state.prompt.meter
        meter.check()
        most = min(self._style.answer_tokens, meter.max_tokens - meter.generated_tokens)
        return self._force_answer(state, None, int(most))

    def _room(self, state: State) -> int:
        """How many more tokens of reasoning may follow."""
        reserved = len(state.prompt.tokens) + _OPENING_TOKENS + self._style.answer_tokens
        written = sum(len(step.tokens) for step in state.steps)
        return min(self._max_tokens, self.engine.ctx - reserved) - written

    def _must_answer(self, state: State) -> bool:
        is_stalled = bool(state.steps) and state.steps[-1].is_stalled
        is_too_deep = len(state.steps) + 1 >= self.options.max_depth
        return is_stalled or is_too_deep or self._room(state) <= 0

    def _reason(self, state: State, draw: int | None) -> Task[Step]:
        """Write one step, mending false arithmetic before anything is built on it."""
        reply = yield from self._write_on(state, draw, Continuation((), "", 0.0, "length"))
        repairs = 0
        while self._repair and (slip := self._repair(reply.text, state.problem)):
            if not slip.replacement or repairs == _MAX_REPAIRS:
                return Step(text=reply.text, tokens=reply.tokens, is_final=True)
            repairs += 1
            tokens, is_whole = mend(reply.tokens, reply.text, slip, self._vocabulary)
            reply = replace(reply, tokens=tokens, text=self._vocabulary.decode(tokens))
            if not is_whole:
                reply = yield from self._write_on(state, draw, reply)
        if reply.reason == "length" and ends_inside_box(reply.text):
            reply = yield from self._close_box(state, draw, reply)
        step = Step(
            text=reply.text,
            tokens=reply.tokens,
            logprob=reply.logprob,
            is_stalled=reply.reason != "stop"
            or self._style.is_looping(state.solution + reply.text),
            is_repaired=repairs > 0,
        )
        if reply.reason == "end":
            answer = last_box(state.solution + step.text)
        elif self._style.ends_at_box or self._must_answer(state.then(step)):
            answer = last_box(step.text)
        else:
            answer = None
        return replace(step, is_final=answer is not None, answer=answer)

    def _write_on(self, state: State, draw: int | None, begun: Continuation) -> Task[Continuation]:
        """Continue a step that may have been begun, to its end."""
        room = self._room(state) - len(begun.tokens)
        if room <= 0:
            return replace(begun, reason="length")
        style, earlier = self._style, state.solution

        def is_over(step: str) -> bool:
            return style.ends_step(step) or style.is_looping(earlier + step)

        return (yield from self._extend(state, draw, begun, room, is_over))

    def _close_box(self, state: State, draw: int | None, cut: Continuation) -> Task[Continuation]:
        """Let the model finish an answer that the token limit fell inside, if it does so soon."""
        most = self._style.answer_tokens
        whole = yield from self._extend(
            state, draw, cut, most, lambda step: not ends_inside_box(step)
        )
        return whole if whole.reason == "stop" and last_box(whole.text) else cut

    def _extend(
        self,
        state: State,
        draw: int | None,
        begun: Continuation,
        max_tokens: int,
        is_over: Callable[[str], bool],
    ) -> Task[Continuation]:
        """`begun` and what the model adds to it. `is_over` is shown the two together."""
        reply = yield Generate(
            tokens=state.token_path(begun.tokens),
            max_tokens=max_tokens,
            meter=state.prompt.meter,
            sampling=self._sampling(state, draw, begun.text),
            stop=lambda text: is_over(begun.text + text),
        )
        return Continuation(
            begun.tokens + reply.tokens,
            begun.text + reply.text,
            begun.logprob + reply.logprob,
            reply.reason,
        )

    def _force_answer(self, state: State, draw: int | None, max_tokens: int) -> Task[Step]:
        """Write the opening of a final answer, and let the model finish it."""
        is_on_new_line = not state.solution or state.solution.endswith("\n")
        opening = ANSWER_OPENING if is_on_new_line else self._style.separator + ANSWER_OPENING
        opening_tokens = tuple(self._vocabulary.encode(opening))

        def is_over(step: str) -> bool:
            return "\n" in step.lstrip() or not ends_inside_box(step)

        begun = Continuation(opening_tokens, opening, 0.0, "length")
        reply = yield from self._extend(state, draw, begun, max_tokens, is_over)
        text = reply.text
        if last_box(text) is None:
            text = text.rstrip("$.\\\n ")
            text += "}" * (text.count("{") - text.count("}"))
        if text.count("$") == 1:
            text = text.rstrip(".\n ") + "$."
        return Step(
            text=text,
            tokens=reply.tokens,
            logprob=reply.logprob,
            is_final=True,
            answer=last_box(text),
            is_forced=True,
        )

    def _sampling(self, state: State, draw: int | None, begun: str) -> Sampling:
        return Sampling(
            temperature=0.0 if draw is None else self._temperature,
            top_k=self.options.top_k,
            top_p=self.options.top_p,
            seed=state.stream(self.options.seed, draw) + begun,
        )
