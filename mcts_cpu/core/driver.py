"""Advances many generators together, so that their requests share the engine's batches."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Protocol, TypeVar

from mcts_cpu.core.requests import Request

T = TypeVar("T")

Task = Generator[Any, Any, T]
"""Work that needs the model: it yields requests, is sent their replies, and returns a T."""


class Backend(Protocol):
    def submit(self, request: Request, ticket: Any) -> None: ...

    def step(self) -> list[tuple[Any, Any]]:
        """Do a little work. Return each finished request's ticket, with a reply or exception."""

    def abandon(self) -> None:
        """Drop all open requests."""


@dataclass
class _Group:
    """Subtasks, and the task that waits for them."""

    tasks: list[Task[Any]]
    waiter: "_Frame | None" = None
    outcomes: dict[int, Any] = field(default_factory=dict)

    def outcome(self) -> Any:
        outcomes = [self.outcomes[index] for index in range(len(self.tasks))]
        return next((each for each in outcomes if isinstance(each, Exception)), outcomes)


@dataclass
class _Frame:
    task: Task[Any]
    index: int
    group: _Group | None = None


def gather(tasks: Iterable[Task[T]]) -> Task[list[T]]:
    """Run tasks side by side. Once all have ended, return their results or raise an error."""
    group = _Group(list(tasks))
    return (yield group) if group.tasks else []


def drive(
    tasks: Iterable[Task[T]], engine: Backend | None, parallel: int = 1
) -> Iterator[tuple[int, T]]:
    """Keep `parallel` tasks in flight, and yield each one's index and result as it ends.

    Tasks that never ask for anything, such as a simulator's, need no engine.
    """
    unstarted = (_Frame(task, index) for index, task in enumerate(tasks))
    ready: deque[tuple[_Frame, Any]] = deque()
    in_flight = 0
    try:
        while True:
            for frame in islice(unstarted, parallel - in_flight):
                ready.append((frame, None))
                in_flight += 1
            if not in_flight:
                return
            while not ready:
                assert engine is not None
                ready.extend(engine.step())
            frame, reply = ready.popleft()
            ended, value = _resume(frame, reply)
            if ended and frame.group is None:
                in_flight -= 1
                yield frame.index, value
            elif ended:
                ready.extend(_report_to_group(frame, value))
            elif isinstance(value, _Group):
                value.waiter = frame
                ready.extend((_Frame(task, i, value), None) for i, task in enumerate(value.tasks))
            else:
                assert engine is not None
                engine.submit(value, frame)
    finally:
        if in_flight and engine is not None:
            engine.abandon()


def complete(task: Task[T], engine: Backend | None) -> T:
    """Run one task to its end."""
    [(_, result)] = drive([task], engine)
    return result


def _resume(frame: _Frame, reply: Any) -> tuple[bool, Any]:
    """Return whether the task ended, with its outcome if so and its next request if not."""
    try:
        if isinstance(reply, Exception):
            return False, frame.task.throw(reply)
        return False, frame.task.send(reply)
    except StopIteration as end:
        return True, end.value
    except Exception as error:
        if frame.group is None:
            raise
        return True, error


def _report_to_group(frame: _Frame, outcome: Any) -> Iterator[tuple[_Frame, Any]]:
    group = frame.group
    assert group is not None and group.waiter is not None
    group.outcomes[frame.index] = outcome
    if len(group.outcomes) == len(group.tasks):
        yield group.waiter, group.outcome()
