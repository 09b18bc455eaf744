"""Steps written by a language model. Every solution ends in an answer, forced if need be."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from mcts_cpu.core.driver import Task
from mcts_cpu.core.joining import join_markup, shared_length
from mcts_cpu.core.requests import ContextOverflow, Generate, Sampling
from mcts_cpu.core.state import Prompt, Repair, State, Step
from mcts_cpu.policy import thoughts
from mcts_cpu.policy.options import SAMPLING, PolicyOptions
from mcts_cpu.policy.repair import mend
from mcts_cpu.policy.styles import ANSWER_OPENING, STYLES, few_shot_prompt, is_looping
from mcts_cpu.scoring import ends_inside_box, last_box

if TYPE_CHECKING:
    from mcts_cpu.engine.engine import Engine

_MAX_REPAIRS = 4
_OPENING_TOKENS = 32
"""Room for a forced answer's opening, and for a repair that lengthens a step."""
_TAG_TOKENS = 8
"""Room for a tag that follows the end of a thought."""

_Written = tuple[Step, str]
"""A step so far, and why the model last stopped: "stop", "end" or "length"."""


class ModelPolicy:
    def __init__(
        self, engine: "Engine", options: PolicyOptions, repair: Repair | None = None
    ) -> None:
        name = options.prompt_style or ("chat" if engine.has_chat_template else "few-shot")
        self._style = style = STYLES[name]
        self.engine = engine
        self._vocabulary = engine.vocabulary
        self._repair = repair
        self._max_tokens = options.max_rollout_tokens or style.max_rollout_tokens
        self.options = options.with_defaults(
            prompt_style=name,
            system_prompt=style.system_prompt,
            max_rollout_tokens=self._max_tokens,
            **SAMPLING,
        )

    def start(self, problem: str) -> State:
        system, thinking = self.options.system_prompt or "", bool(self.options.thought_tokens)
        if self.options.prompt_style == "chat":
            text, tokens = self.engine.chat_prompt(system, problem, thinking=thinking)
        else:
            text = few_shot_prompt(system, problem)
            tokens = self._vocabulary.opening + self._vocabulary.encode(text)
        state = State(Prompt(problem=problem, text=text, tokens=tuple(tokens)))
        if self._room(state) <= 0:
            raise ContextOverflow(
                f"the prompt takes {len(tokens):,} tokens, which leaves no room for a solution "
                f"in a context of {self.engine.ctx:,} (--ctx)"
            )
        return state

    def next_step(self, state: State, draw: int | None) -> Task[Step]:
        if thoughts.is_open(state):
            return (yield from self._think(state, draw, Step(text="")))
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

    def _context_left(self, state: State) -> int:
        reserved = _OPENING_TOKENS + self._style.answer_tokens
        return self.engine.ctx - reserved - len(state.token_path())

    def _room(self, state: State) -> int:
        """How many more tokens of working may follow."""
        written = sum(len(step.tokens) for step in state.working)
        return min(self._max_tokens - written, self._context_left(state))

    def _thought_room(self, state: State) -> int:
        """How many more tokens of thought may follow, leaving room to write the solution out."""
        spent = sum(len(step.tokens) for step in state.steps if step.is_thought)
        left = self._context_left(state)
        for_working = min(self._max_tokens, (left + spent) // 2)
        return int(min(self.options.thought_tokens - spent, left - for_working))

    def _must_answer(self, state: State) -> bool:
        is_stalled = bool(state.steps) and state.steps[-1].is_stalled
        is_too_deep = len(state.working) + 1 >= self.options.max_depth
        return is_stalled or is_too_deep or self._room(state) <= 0

    def _think(self, state: State, draw: int | None, begun: Step) -> Task[Step]:
        """Write part of a thought. One that runs out, loops or breaks off is closed."""
        is_second = thoughts.has_ended(state)
        room = 0 if is_second else self._thought_room(state) - len(begun.tokens)
        earlier = state.solution

        def is_over(text: str) -> bool:
            return thoughts.ends_step(text) or is_looping(earlier + text)

        step, reason = yield from self._write(state, draw, begun, room, is_over)
        if thoughts.END not in step.text and (reason != "stop" or is_looping(earlier + step.text)):
            step = yield from self._insert(
                state, draw, step, thoughts.closing(step.text), _TAG_TOKENS, thoughts.ends_step
            )
        return replace(step, is_thought=True, is_stalled=is_second)

    def _reason(self, state: State, draw: int | None) -> Task[Step]:
        """Write one step, mending false arithmetic before anything is built on it."""
        working = "".join(step.text for step in state.working)

        def is_over(text: str) -> bool:
            is_ended = self._style.ends_step(text) or thoughts.START in text
            return is_ended or is_looping(working + text)

        step, reason = yield from self._write(
            state, draw, Step(text=""), self._room(state), is_over
        )
        while thoughts.START not in step.text and self._repair:
            if not (
                slip := self._repair(step.text, state.problem, f"{state.problem}\n\n{working}")
            ):
                break
            if not slip.replacement or len(step.repairs) == _MAX_REPAIRS:
                return replace(step, is_final=True)
            tokens, is_whole = mend(step.tokens, step.text, slip, self._vocabulary)
            text, repairs = self._vocabulary.decode(tokens), (*step.repairs, slip.evidence)
            step = replace(step, tokens=tokens, text=text, repairs=repairs)
            if not is_whole:
                room = self._room(state) - len(tokens)
                step, reason = yield from self._write(state, draw, step, room, is_over)
        if thoughts.START in step.text:
            return (yield from self._think(state, draw, step))
        if reason == "length" and ends_inside_box(step.text):
            step, reason = yield from self._close_box(state, draw, step)
        step = replace(step, is_stalled=reason != "stop" or is_looping(working + step.text))
        if reason == "end":
            answer = last_box(working + step.text)
        elif self._style.ends_at_box or self._must_answer(state.then(step)):
            answer = last_box(step.text)
        else:
            answer = None
        return replace(step, is_final=answer is not None, answer=answer)

    def _close_box(self, state: State, draw: int | None, cut: Step) -> Task[_Written]:
        """Let the model finish an answer that the token limit fell inside, if it does so soon."""
        whole, reason = yield from self._write(
            state, draw, cut, self._style.answer_tokens, lambda text: not ends_inside_box(text)
        )
        return (whole, reason) if reason == "stop" and last_box(whole.text) else (cut, "length")

    def _force_answer(self, state: State, draw: int | None, max_tokens: int) -> Task[Step]:
        """Write the opening of a final answer, and let the model finish it."""
        lead = thoughts.closing(state.solution) if thoughts.is_open(state) else ""
        before = (state.solution + lead).rstrip(" \t")
        lead += self._style.separator if before and not before.endswith("\n") else ""

        def is_over(text: str) -> bool:
            return "\n" in text[len(lead) :] or not ends_inside_box(text)

        opening = lead + ANSWER_OPENING
        step = yield from self._insert(state, draw, Step(text=""), opening, max_tokens, is_over)
        text = step.text
        if last_box(text) is None:
            text = text.rstrip("$.\\\n ")
            text += "}" * (text.count("{") - text.count("}"))
        if text.count("$") == 1:
            text = text.rstrip(".\n ") + "$."
        return replace(step, text=text, is_final=True, answer=last_box(text), is_forced=True)

    def _insert(
        self,
        state: State,
        draw: int | None,
        begun: Step,
        markup: str,
        max_tokens: int,
        is_over: Callable[[str], bool],
    ) -> Task[Step]:
        """Put words in a step, and let the model go on.

        It chooses their last token itself, as that may merge with what follows: `{` and `-`.
        """
        before = state.token_path()
        *path, last = join_markup(self._vocabulary, state.token_path(begun), markup)
        kept = shared_length(before, path)
        text = (begun.text + markup).removesuffix(self._vocabulary.decode([last]))
        begun = replace(begun, text=text, tokens=tuple(path[kept:]), replaces=len(before) - kept)
        step, _ = yield from self._write(state, draw, begun, max_tokens, is_over, heal=last)
        return step

    def _write(
        self,
        state: State,
        draw: int | None,
        begun: Step,
        max_tokens: int,
        is_over: Callable[[str], bool],
        heal: int | None = None,
    ) -> Task[_Written]:
        """`begun` and what the model adds to it. `is_over` is shown the two together."""
        if max_tokens <= 0:
            return begun, "length"
        options = self.options
        assert options.temperature and options.top_k and options.top_p
        reply = yield Generate(
            tokens=state.token_path(begun),
            max_tokens=max_tokens,
            meter=state.prompt.meter,
            sampling=Sampling(
                temperature=0.0 if draw is None else options.temperature,
                top_k=options.top_k,
                top_p=options.top_p,
                seed=state.stream(options.seed, draw) + begun.text,
            ),
            stop=lambda text: is_over(begun.text + text),
            heal=heal,
        )
        step = replace(
            begun,
            tokens=begun.tokens + reply.tokens,
            text=begun.text + reply.text,
            logprob=begun.logprob + reply.logprob,
        )
        return step, reply.reason
