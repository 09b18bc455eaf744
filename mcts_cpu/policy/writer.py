"""Has a model write part of a step, within the limits of a solution. All routes use it."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from mcts_cpu.core.driver import Task
from mcts_cpu.core.joining import join_markup, join_text, shared_length
from mcts_cpu.core.requests import BudgetSpent, Continuation, Generate, Sampling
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

    def append(self, state: State, begun: Step, text: str) -> Step:
        """Put text at the end of a step. No part of it becomes a control token."""
        path = join_text(self.vocabulary, state.token_path(begun), text)
        return _ending_at(path, state, replace(begun, text=begun.text + text))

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
        *path, last = join_markup(self.vocabulary, state.token_path(begun), markup)
        text = (begun.text + markup).removesuffix(self.vocabulary.decode([last]))
        begun = _ending_at(path, state, replace(begun, text=text))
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

        def stop(text: str) -> bool:
            for watcher in state.prompt.watchers:
                watcher(state, draw, begun.text + text)
            return is_over(begun.text + text)

        request = Generate(
            tokens=state.token_path(begun),
            max_tokens=max_tokens,
            meter=state.prompt.meter,
            sampling=Sampling(
                temperature=0.0 if draw is None else options.temperature,
                top_k=options.top_k,
                top_p=options.top_p,
                seed=state.stream(options.seed, draw) + begun.text,
            ),
            stop=stop,
            heal=heal,
        )
        try:
            reply = yield from request.meter.source.generate(request)
        except BudgetSpent as spent:
            spent.unfinished = _extended(begun, spent.unfinished)
            raise
        return _extended(begun, reply), reply.reason


def _extended(step: Step, reply: Continuation) -> Step:
    return replace(
        step,
        tokens=step.tokens + reply.tokens,
        text=step.text + reply.text,
        written=step.written + len(reply.tokens),
        logprob=step.logprob + reply.logprob,
    )


def _ending_at(path: list[int], state: State, step: Step) -> Step:
    """The step with the tokens that lead from the state to `path`."""
    before = state.token_path()
    kept = shared_length(before, path)
    return replace(step, tokens=tuple(path[kept:]), replaces=len(before) - kept)
