"""Steps, the states that they lead to, and the policy that proposes them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from mcts_cpu.core.driver import Task
from mcts_cpu.core.requests import Meter

THOUGHT_END = "</think>"


class Execution(NamedTuple):
    """A program that a step ran, and what the model was shown of its result."""

    code: str
    output: str
    error: str | None
    failed_at: int | None = None
    """With an error, the offset in `code` of the top-level statement at fault."""

    @property
    def has_result(self) -> bool:
        return bool(self.output) and not self.error


@dataclass(frozen=True, kw_only=True)
class Step:
    """One action of the search. The last of a solution has `is_final` set, and its `answer`."""

    text: str
    tokens: tuple[int, ...] = ()
    """As they were generated: tokenising the text again could move their boundaries."""
    replaces: int = 0
    """How many tokens before the step give way to its own, where inserted text merges with them."""
    written: int = 0
    """How many tokens the model chose. The rest were put in, as a program's output is."""
    logprob: float = 0.0
    is_final: bool = False
    answer: str | None = None
    """What a final step gives. A branch that was cut for false arithmetic gives none."""
    is_forced: bool = False
    """The policy, not the model, decided that it was time to answer."""
    is_stalled: bool = False
    """The model stopped, looped or ran out of tokens here, so the next step is forced."""
    is_thought: bool = False
    """Part of what a model thinks before it answers. It is neither read nor checked."""
    cuts_thought: bool = False
    """The policy ended a thought here, which had looped or run out of tokens."""
    repairs: tuple[str, ...] = ()
    """What was false, for each value that was replaced."""
    execution: Execution | None = None
    fault: int | None = None
    """Where in the text a failed program's statement at fault begins, if it can be retried."""
    warning_signs: tuple[str, ...] | None = None
    """Those of a replayed solution, which has no text to find them in."""

    @property
    def is_open(self) -> bool:
        """Whether it is part of a thought that has not ended."""
        return self.is_thought and THOUGHT_END not in self.text


@dataclass(frozen=True, kw_only=True)
class Prompt:
    problem: str
    text: str
    tokens: tuple[int, ...] = ()
    route: str = ""
    """The way of working that it asks for."""
    meter: Meter = field(default_factory=Meter)
    """Counts the cost of everything that grows from this prompt."""
    watchers: "list[Watcher]" = field(default_factory=list, repr=False, compare=False)


class State(str):
    """A partial solution. As a string it is the prompt's text and then the steps'.

    `State(problem)` is an empty one, and `state.then(step)` is one step longer.
    """

    prompt: Prompt
    steps: tuple[Step, ...]

    def __new__(cls, prompt: Prompt | str, steps: tuple[Step, ...] = ()) -> "State":
        if isinstance(prompt, str):
            prompt = Prompt(problem=prompt, text=prompt)
        state = super().__new__(cls, prompt.text + "".join(step.text for step in steps))
        state.prompt, state.steps = prompt, steps
        return state

    def __getnewargs__(self) -> tuple[Prompt, tuple[Step, ...]]:  # type: ignore[override]
        return self.prompt, self.steps

    @property
    def problem(self) -> str:
        return self.prompt.problem

    @property
    def solution(self) -> str:
        """The text of the steps alone."""
        return self[len(self.prompt.text) :]

    @property
    def answer(self) -> str | None:
        """The content of the final box, once the solution is finished."""
        return self.steps[-1].answer if self.steps else None

    @property
    def is_forced(self) -> bool:
        return bool(self.steps) and self.steps[-1].is_forced

    @property
    def is_fork(self) -> bool:
        """Whether its answer was forced from the middle of a thought."""
        return self.is_forced and any(step.is_open for step in self.steps[-2:-1])

    @property
    def fault(self) -> int | None:
        return self.steps[-1].fault if self.steps else None

    @property
    def written(self) -> int:
        """How many tokens the model chose."""
        return sum(step.written for step in self.steps)

    @property
    def repairs(self) -> tuple[str, ...]:
        return tuple(repair for step in self.steps for repair in step.repairs)

    @property
    def executions(self) -> list[Execution]:
        return [step.execution for step in self.steps if step.execution]

    @property
    def working(self) -> list[Step]:
        """The steps that are not thoughts."""
        return [step for step in self.steps if not step.is_thought]

    def token_path(self, *more: Step) -> list[int]:
        """The tokens of the prompt and the steps, and then those of `more`."""
        path = list(self.prompt.tokens)
        for step in (*self.steps, *more):
            path[len(path) - step.replaces :] = step.tokens
        return path

    def then(self, *steps: Step) -> "State":
        return State(self.prompt, (*self.steps, *steps))

    def stream(self, seed: int, draw: int | None) -> str:
        """Names the random stream of one draw from this state."""
        return f"{seed}\0{self.problem}\0{self.solution}\0{draw}"


Watcher = Callable[[State, int | None, str], None]
"""Is shown a step as it is written: the state that it follows, its draw, and its text so far."""


class Policy(Protocol):
    """Proposes steps. One that needs a model is a task, and has the model's `engine` too."""

    def start(self, problem: str) -> State:
        """The state from which a problem's solutions grow."""
        return State(problem)

    def routes(self, start: State) -> list[State]:
        """`start` as each way of working would begin it, where there are several."""
        return []

    def next_step(self, state: State, draw: int | None) -> Step | Task[Step]:
        """The greedy step if `draw` is None, and otherwise that numbered sample."""

    def retry(self, state: State, failed: Step, draw: int) -> Step | None | Task[Step | None]:
        """A numbered sample from `state`, which is `failed` up to its fault and differs there."""
        return None

    def conclude(self, state: State) -> Step | Task[Step]:
        """A final step that answers at once: for a fork, or when the budget ends first."""
        return Step(text="", is_final=True, is_forced=True)
