"""Steps written by a language model along routes. Every solution ends in an answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mcts_cpu.core import plugins
from mcts_cpu.core.driver import Task
from mcts_cpu.core.requests import BudgetSpent, ContextOverflow
from mcts_cpu.core.state import State, Step
from mcts_cpu.errors import InputError
from mcts_cpu.policy import routes, thoughts
from mcts_cpu.policy.options import PolicyOptions
from mcts_cpu.policy.repair import Repair
from mcts_cpu.policy.writer import Writer
from mcts_cpu.programs import require_sandbox
from mcts_cpu.scoring.boxes import boxed_answer, ends_inside_box

if TYPE_CHECKING:
    from mcts_cpu.engine.engine import Engine

_ANSWER_OPENING = "The answer is $\\boxed{"


def with_sandbox(options: PolicyOptions, warn: Callable[[str], None]) -> PolicyOptions:
    """Start the sandbox if a route needs it, or else leave that route out."""
    try:
        if "program" in options.route_names:
            require_sandbox()
    except InputError as error:
        warn(f"the program route is off, because {error}")
        others = [name for name in options.route_names if name != "program"]
        return replace(options, routes=others or ["prose"])
    return options


class ModelPolicy:
    def __init__(
        self, engine: "Engine", options: PolicyOptions, repair: Repair | None = None
    ) -> None:
        self.engine = engine
        self._writer = Writer(engine, options, repair)
        self._routes = {
            name: plugins.load(routes, name) for name in self._writer.options.route_names
        }

    def start(self, problem: str) -> State:
        return self._start(problem, next(iter(self._routes)))

    def routes(self, start: State) -> list[State]:
        shared = {"meter": start.prompt.meter, "watchers": start.prompt.watchers}
        others = [self._start(start.problem, name, **shared) for name in list(self._routes)[1:]]
        return [start, *others] if others else []

    def next_step(self, state: State, draw: int | None) -> Task[Step]:
        writer = self._writer
        if thoughts.is_open(state):
            return (yield from thoughts.think(writer, state, draw, Step(text="")))
        if not writer.must_answer(state):
            step = yield from self._routes[state.prompt.route].next_step(writer, state, draw)
            if step.text.strip() or step.is_final:
                return step
        step = yield from self._force_answer(state, draw, writer.format.answer_tokens)
        # To box what a program has worked out is no guess.
        return replace(step, is_forced=not any(each.has_result for each in state.executions[-1:]))

    def retry(self, state: State, failed: Step, draw: int) -> Task[Step | None]:
        return self._routes[state.prompt.route].retry(self._writer, state, failed, draw)

    def conclude(self, state: State) -> Task[Step]:
        meter = state.prompt.meter
        meter.check()
        most = min(self._writer.format.answer_tokens, meter.max_tokens - meter.generated_tokens)
        return self._force_answer(state, None, int(most))

    def _start(self, problem: str, route: str, **shared: Any) -> State:
        prompt = self._routes[route].prompt(self._writer, problem)
        state = State(replace(prompt, route=route, **shared))
        if self._writer.room(state) <= 0:
            raise ContextOverflow(
                f"the prompt takes {len(prompt.tokens):,} tokens, which leaves no room for a "
                f"solution in a context of {self.engine.ctx:,} (--ctx)"
            )
        return state

    def _force_answer(self, state: State, draw: int | None, max_tokens: int) -> Task[Step]:
        """Write the opening of a final answer, and let the model finish it."""
        lead = thoughts.closing(state.solution) if thoughts.is_open(state) else ""
        if "".join(step.text for step in state.working).count("```") % 2:
            lead += "```" if state.endswith("\n") else "\n```"
        before = (state.solution + lead).rstrip(" \t")
        lead += self._writer.format.separator if before and not before.endswith("\n") else ""

        def is_over(text: str) -> bool:
            return "\n" in text[len(lead) :] or not ends_inside_box(text)

        opening = lead + _ANSWER_OPENING
        step = yield from self._writer.insert(
            state, draw, Step(text=""), opening, max_tokens, is_over
        )
        if not self._writer.format.ends_at_box:
            step = yield from self._finish_list(state, draw, step, max_tokens - step.written)
        text = step.text
        if boxed_answer(text) is None:
            text = text.rstrip("$.\\\n ")
            text += "}" * (text.count("{") - text.count("}"))
        if text.count("$") == 1:
            text = text.rstrip(".\n ") + "$."
        return replace(step, text=text, is_final=True, answer=boxed_answer(text), is_forced=True)

    def _finish_list(
        self, state: State, draw: int | None, begun: Step, max_tokens: int
    ) -> Task[Step]:
        """A model may box each member of a list, so let it end its sentence.

        A sentence that adds nothing is dropped, or its wording would count in the answer's
        probability.
        """

        def is_over(text: str) -> bool:
            sentence = text.rpartition(_ANSWER_OPENING)[2]
            return "\n" in sentence or (text.rstrip().endswith(".") and not ends_inside_box(text))

        if is_over(begun.text) or (first := boxed_answer(begun.text)) is None:
            return begun
        try:
            whole, _ = yield from self._writer.write(state, draw, begun, max_tokens, is_over)
        except BudgetSpent:
            return begun
        return begun if boxed_answer(whole.text) == first else whole
