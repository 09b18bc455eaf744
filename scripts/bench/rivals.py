"""Runs the product's policy on a rival's stream of tokens.

So the prompts, the step rule, the length limits and the forced answers are the same code.
"""

from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Any, TypeVar, cast
from zlib import crc32

import llama_cpp

from mcts_cpu.arithmetic import find_slip
from mcts_cpu.core.driver import Task, result_of
from mcts_cpu.core.requests import Continuation, Generate
from mcts_cpu.core.state import Policy
from mcts_cpu.engine.engine import Engine
from mcts_cpu.engine.template import chat_prompt
from mcts_cpu.engine.vocabulary import Vocabulary
from mcts_cpu.policy.model_policy import ModelPolicy

from .workload import Workload

T = TypeVar("T")

Stream = Generator[int, None, None]
"""One call of a rival. It puts its prompt's evaluated tokens on the request's meter."""


class Speller:
    """All that a policy needs of an engine, short of running the model."""

    def __init__(self, model: Any, workload: Workload) -> None:
        self._workload = workload
        self._template = (llama_cpp.llama_model_chat_template(model, None) or b"").decode()
        self.has_chat_template = bool(self._template)
        self.vocabulary = Vocabulary(llama_cpp.llama_model_get_vocab(model))
        self.ctx = workload.settings.engine.ctx

    def chat_prompt(self, system: str, user: str, *, thinking: bool) -> tuple[str, list[int]]:
        return chat_prompt(self._template, self.vocabulary, system, user, thinking=thinking)

    def policy(self) -> Policy:
        settings = self._workload.settings
        repair = find_slip if settings.repairs else None
        return ModelPolicy(cast(Engine, self), settings.policy, repair)


class Writer:
    """Serves requests one by one. Steps that follow on share a call, as a user would have it."""

    def __init__(self, call: Callable[[Generate], Stream], vocabulary: Vocabulary) -> None:
        self._call = call
        self._vocabulary = vocabulary
        self._stream: Stream | None = None
        self._path: list[int] = []
        self._temperature = 0.0

    def complete(self, work: T | Task[T]) -> T:
        task, reply = result_of(work), None
        try:
            while True:
                reply = self.write(task.send(reply))
        except StopIteration as end:
            return end.value

    def write(self, request: Generate) -> Continuation:
        healed = () if request.heal is None else (request.heal,)  # The rivals take it as it is.
        given, request = len(request.tokens), replace(request, tokens=[*request.tokens, *healed])
        path, temperature = list(request.tokens), request.sampling.temperature
        if not self._stream or (path, temperature) != (self._path, self._temperature):
            self.hang_up()
            self._stream, self._path, self._temperature = self._call(request), path, temperature
        text, reason = b"".join(map(self._vocabulary.piece, healed)), "end"
        for count, token in enumerate(self._stream, 1):
            request.meter.generated_tokens += 1
            request.meter.check()
            if self._vocabulary.is_end(token):
                break
            self._path.append(token)
            text += self._vocabulary.piece(token)
            is_stopped = request.stop(text.decode(errors="replace"))
            if is_stopped or count == request.max_tokens:
                reason = "stop" if is_stopped else "length"
                break
        if reason != "stop":
            self.hang_up()
        tokens = tuple(self._path[given:])
        return Continuation(tokens, text.decode(errors="replace"), 0.0, cast(Any, reason))

    def hang_up(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = None


def seed_of(request: Generate) -> int:
    return crc32(request.sampling.seed.encode()) >> 1


def note_prompt(request: Generate, evaluated: int) -> None:
    """Count as the product does: the last token evaluated is booked as the first generated."""
    request.meter.prompt_tokens += evaluated - 1
