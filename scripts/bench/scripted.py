"""Solutions whose lengths are fixed beforehand, for models whose words mean nothing."""

from dataclasses import dataclass
from random import Random

from mcts_cpu.core.driver import Backend, Task
from mcts_cpu.core.requests import Generate, Sampling
from mcts_cpu.core.state import Policy, Prompt, State, Step
from mcts_cpu.policy.options import PolicyOptions

ANSWERS = 8
"""A solution's answer is a number below this, which its tokens decide."""

_LETTERS = range(ord("a"), ord("z") + 1)
"""Ids that are ordinary tokens in any vocabulary."""


@dataclass(frozen=True, kw_only=True)
class Script:
    shared_tokens: int = 24
    """The head of every prompt, as a chat template and its instructions would be."""
    problem_tokens: int = 16
    steps: int | None = 3
    """With None a greedy step ends a solution, so a rollout is equally long at any depth."""
    step_tokens: tuple[int, ...] = (3, 4, 5)

    def prompt(self, problem: str) -> tuple[int, ...]:
        head = Random(0).choices(_LETTERS, k=self.shared_tokens)
        return (*head, *Random(problem).choices(_LETTERS, k=self.problem_tokens))

    def lengths(self, problem: str) -> list[int]:
        return Random(problem).choices(self.step_tokens, k=self.steps or 1)


class ScriptedPolicy(Policy):
    """The model chooses every token, and the script where steps and solutions end."""

    def __init__(self, script: Script, options: PolicyOptions, engine: Backend | None) -> None:
        self.engine = engine
        self._script = script
        self._options = options

    def start(self, problem: str) -> State:
        return State(Prompt(problem=problem, text=problem, tokens=self._script.prompt(problem)))

    def next_step(self, state: State, draw: int | None) -> Task[Step]:
        lengths = self._script.lengths(state.problem)
        left = lengths[len(state.steps) :] if self._script.steps else lengths
        tokens: tuple[int, ...] = ()
        while len(tokens) < left[0]:
            reply = yield self._request(state, draw, tokens, left)
            tokens += reply.tokens
            if reply.reason == "end":
                tokens += (_LETTERS[0],)  # in place of the end of text, which must not cut a step
        is_final = len(left) == 1 if self._script.steps else draw is None
        answer = str(sum([*state.token_path(), *tokens]) % ANSWERS) if is_final else None
        return Step(text=f"{tokens}\n", tokens=tokens, is_final=is_final, answer=answer)

    def conclude(self, state: State) -> Task[Step]:
        return self.next_step(state, None)

    def _request(
        self, state: State, draw: int | None, begun: tuple[int, ...], left: list[int]
    ) -> Generate:
        """Like a model's step, it is ended by a rule, and limited by the solution's length."""
        options = self._options
        countdown = reversed(range(left[0] - len(begun)))
        return Generate(
            tokens=[*state.token_path(), *begun],
            max_tokens=sum(left) - len(begun),
            meter=state.prompt.meter,
            sampling=Sampling(
                temperature=0.0 if draw is None else options.temperature or 1.0,
                top_k=options.top_k or Sampling.top_k,
                top_p=options.top_p or Sampling.top_p,
                seed=f"{state.stream(options.seed, draw)}{begun}",
            ),
            stop=lambda _text: next(countdown) == 0,
        )
