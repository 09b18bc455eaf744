"""A model, loaded once, from which searches are set up."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from mcts_cpu.arithmetic import find_slip
from mcts_cpu.core.driver import complete
from mcts_cpu.core.state import Policy, State
from mcts_cpu.errors import InputError
from mcts_cpu.limits import require_problem
from mcts_cpu.models import ModelFile, resolve_model
from mcts_cpu.policy.chat import Chat
from mcts_cpu.policy.model_policy import ModelPolicy
from mcts_cpu.policy.stub import STUB_SKILL, StubPolicy
from mcts_cpu.search.loop import Search
from mcts_cpu.search.node import MCTSNode
from mcts_cpu.search.phases import Reward
from mcts_cpu.search.vote import VoteSearch
from mcts_cpu.solving import designs
from mcts_cpu.solving.attempt import Attempt
from mcts_cpu.solving.rewards import answer_reward, askbd_reward
from mcts_cpu.solving.settings import Settings
from mcts_cpu.solving.solution import Solution

if TYPE_CHECKING:
    from mcts_cpu.engine.engine import Engine

_LONE_WIDTH = 4
"""Rollouts decoded together for a single problem: as many as it takes to settle an easy one."""
_UNBOUNDED_THOUGHT = 4096


class Workbench:
    def __init__(
        self, settings: Settings, model_file: ModelFile | None, engine: "Engine | None" = None
    ) -> None:
        """`model_file` is what `find_model(settings)` gives; `engine` has it loaded, if given."""
        self.model_file = model_file
        self.engine = engine
        self.settings = settings
        """With the defaults that depend on the model filled in."""
        self.warnings = [model_file.warning] if model_file and model_file.warning else []
        self._lone_width = settings.engine.parallel or _LONE_WIDTH
        if model_file is not None:
            self._load(model_file)
        elif settings.reward == "askbd":
            raise InputError("--reward askbd needs a real model, not the stub")
        else:
            stub = StubPolicy(STUB_SKILL[settings.model], None, settings.policy)
            self.settings = replace(settings, policy=stub.options)

    @property
    def is_simulated(self) -> bool:
        return self.model_file is None

    @property
    def parallel(self) -> int:
        return self.engine.parallel if self.engine else 1

    def with_settings(self, settings: Settings) -> "Workbench":
        """Hand the loaded model on, with an empty cache, so that no earlier token comes free."""
        if self.engine:
            self.engine.abandon()
        return Workbench(settings, self.model_file, self.engine)

    def policy(self, *, repair: bool, reference: str | None = None) -> Policy:
        """Only the stub sees the reference, to simulate a model from it."""
        options, checker = self.settings.policy, find_slip if repair else None
        if self.engine is None:
            return StubPolicy(STUB_SKILL[self.settings.model], reference, options, checker)
        return ModelPolicy(self.engine, options, checker)

    def attempt(self, problem: str, reference: str | None = None) -> Attempt:
        """Set up one problem's search. Without a reference it is blind."""
        settings = self.settings if reference is not None else self.settings.blind()
        policy = self.policy(repair=settings.repairs, reference=reference)
        state = policy.start(require_problem(problem))
        if settings.is_guided and reference is not None:
            search = self._scored_search(state, policy, answer_reward(reference))
        else:
            search = self._blind_search(state, policy, settings)
        return Attempt(search, settings, simulated=self.is_simulated)

    def finish(self, attempt: Attempt, *, time_limit: float | None = None) -> Solution:
        """Search one problem with the engine to itself. Ctrl-C gives the best answer so far."""
        try:
            with _first_interrupt_calls(attempt.stop):
                task = attempt.run(width=self._lone_width, time_limit=time_limit)
                return complete(task, self.engine)
        except KeyboardInterrupt:
            if not attempt.search.history:
                raise
            attempt.search.root.drop_unvisited()
            return attempt.solution()

    def close(self) -> None:
        if self.engine:
            self.engine.close()

    def _blind_search(self, state: State, policy: Policy, settings: Settings) -> Search:
        if callable(settings.reward):
            return self._scored_search(state, policy, settings.reward)
        if settings.reward == "askbd":
            assert self.engine is not None
            return self._scored_search(state, policy, askbd_reward(Chat(self.engine)))
        design = designs.MAJORITY if settings.strategy == "majority" else designs.MCTS
        return VoteSearch(state, policy, settings.search, design)

    def _scored_search(self, state: State, policy: Policy, reward: Reward) -> Search:
        return Search(MCTSNode(state, options=self.settings.search), policy, reward)

    def _load(self, model_file: ModelFile) -> None:
        from mcts_cpu.engine.engine import Engine

        options = self.settings.policy
        self.engine = engine = self.engine or Engine(
            model_file.path, self.settings.engine, thought_tokens=thought_room(self.settings)
        )
        if options.thought_tokens:
            options = options.with_defaults(**model_file.thinking_sampling)
        options = options.with_defaults(**model_file.sampling)
        style = options.prompt_style or model_file.prompt_style
        if options.system_prompt is None and style == model_file.prompt_style:
            options = replace(options, system_prompt=model_file.system_prompt)
        options = ModelPolicy(engine, replace(options, prompt_style=style)).options
        if options.prompt_style == "chat" or self.settings.reward == "askbd":
            engine.chat_prompt("", "")  # A missing or broken template fails here, not per problem.
        if options.thought_tokens and not (engine.can_think and options.prompt_style == "chat"):
            self.warnings.append(
                f"--thinking has no effect: {model_file.name} has no thinking mode in the "
                f"{options.prompt_style} prompt style"
            )
        self.settings = replace(self.settings, policy=options, engine=engine.options)


def thought_room(settings: Settings) -> int:
    """What thinking adds to the default context."""
    policy = settings.policy
    return _UNBOUNDED_THOUGHT if policy.thinking == "on" else int(policy.thought_tokens)


@contextmanager
def _first_interrupt_calls(stop: Callable[[], None]) -> Iterator[None]:
    """Ending between batches keeps the cache, from which an answer can still be forced."""
    is_default = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not (is_default and threading.current_thread() is threading.main_thread()):
        yield
        return

    def handle(*_signal: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stop()

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def find_model(settings: Settings) -> ModelFile | None:
    """Fetch the model if need be. The stub has no file."""
    if settings.model in STUB_SKILL:
        return None
    return resolve_model(settings.model, quant=settings.quant)
