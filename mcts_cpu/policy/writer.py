"""Has a model write part of a step, within the limits of a solution. All routes use it."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from mcts_cpu.core.driver import Task
from mcts_cpu.core.joining import join_markup, shared_length
from mcts_cpu.core.requests import Generate, Sampling
from mcts_cpu.core.state import Prompt, State, Step
from mcts_cpu.policy.formats import FORMATS, few_shot_prompt
from mcts_cpu.policy.options import PolicyOptions
from mcts_cpu.policy.repair import Repair

if TYPE_CHECKING:
    from mcts_cpu.engine.engine import Engine

_OPENING_TOKENS = 32
"""Room for a forced answer's opening, and for a repair that lengthens a step."""

Written = tuple[Step, str]
"""A step so far, and why the model last stopped: "stop", "end" or "length"."""


class Writer:
    def __init__(self, engine: "Engine", options: PolicyOptions, repair: Repair | None) -> None:
        self._engine = engine
        self.vocabulary = engine.vocabulary
        self.options = options = options.filled_in(engine.has_chat_template)
        assert options.prompt_style and options.max_rollout_tokens
        self.format = FORMATS[options.prompt_style]
        self.max_tokens = options.max_rollout_tokens
        self.repair = repair

    def prompt(self, problem: str, system: str | None = None, *, thinking: bool = False) -> Prompt:
        """`system` replaces the instructions."""
        system = system or self.options.system_prompt or ""
        if self.options.prompt_style == "chat":
            text, tokens = self._engine.chat_prompt(system, problem, thinking=thinking)
        else:
            text = few_shot_prompt(system, problem)
            tokens = self.vocabulary.opening + self.vocabulary.encode(text)
        return Prompt(problem=problem, text=text, tokens=tuple(tokens))

    def context_left(self, state: State) -> int:
        reserved = _OPENING_TOKENS + self.format.answer_tokens
        return self._engine.ctx - reserved - len(state.token_path())

    def room(self, state: State) -> int:
        """How many more tokens of working may follow."""
        written = sum(len(step.tokens) for step in state.working)
        return min(self.max_tokens - written, self.context_left(state))

    def must_answer(self, state: State) -> bool:
        is_stalled = bool(state.steps) and state.steps[-1].is_stalled
        is_too_deep = len(state.working) + 1 >= self.options.max_depth
        return is_stalled or is_too_deep or self.room(state) <= 0

    def insert(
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
        *path, last = join_markup(self.vocabulary, state.token_path(begun), markup)
        kept = shared_length(before, path)
        text = (begun.text + markup).removesuffix(self.vocabulary.decode([last]))
        begun = replace(begun, text=text, tokens=tuple(path[kept:]), replaces=len(before) - kept)
        step, _ = yield from self.write(state, draw, begun, max_tokens, is_over, heal=last)
        return step

    def write(
        self,
        state: State,
        draw: int | None,
        begun: Step,
        max_tokens: int,
        is_over: Callable[[str], bool],
        heal: int | None = None,
    ) -> Task[Written]:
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
