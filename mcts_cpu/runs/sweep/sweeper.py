"""A sweep's folder, and the rounds in which its cells advance."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from mcts_cpu.errors import InputError
from mcts_cpu.files import write_json
from mcts_cpu.problems import Problem
from mcts_cpu.runs.records import Json, Outcome
from mcts_cpu.runs.resuming import digest, fingerprint, require_same_plan
from mcts_cpu.runs.run_folder import DEFAULT_RUNS, RunFolder
from mcts_cpu.runs.runner import Run
from mcts_cpu.runs.searcher import Searcher
from mcts_cpu.runs.sweep.grid import Cell
from mcts_cpu.runs.sweep.pace import Headway, common_count, next_target
from mcts_cpu.runs.sweep.rows import Row, rows_of
from mcts_cpu.search.solution import Solution

_STATE_FILE = "sweep.json"


class Watcher(Protocol):
    def on_cell(self, cell: Cell, run: Run) -> None: ...

    def on_iteration(self, problem: Problem, so_far: Solution) -> None: ...

    def on_outcome(self, outcome: Outcome) -> None: ...

    def on_round_end(self) -> None: ...


class Sweep:
    def __init__(self, cells: Sequence[Cell], path: Path | None) -> None:
        self.path = path or RunFolder.new("sweep-").path
        self.headway = {cell: Headway(len(cell.plan.problems)) for cell in cells}
        self._folders = {cell: RunFolder(self.path / cell.folder_name) for cell in cells}
        self._request = digest({cell.label: fingerprint(cell.plan.options) for cell in cells})

    @property
    def is_complete(self) -> bool:
        return not any(cell.left for cell in self.headway.values())

    def unfinished_twin(self) -> Path | None:
        """The latest default folder that holds this sweep, unfinished."""
        for file in sorted(DEFAULT_RUNS.glob(f"*/{_STATE_FILE}"), reverse=True):
            with suppress(OSError, ValueError):
                if json.loads(file.read_bytes()) == {"request": self._request, "complete": False}:
                    return file.parent
        return None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold every folder, having checked that what it holds belongs to this sweep."""
        own_folder = RunFolder(self.path)
        if own_folder.header():
            raise InputError(f"{self.path} holds a single run, not a sweep; choose another --out")
        with ExitStack() as stack:
            stack.enter_context(own_folder.writing())
            for cell, folder in self._folders.items():
                stack.enter_context(folder.writing())
                require_same_plan(folder, cell.plan)
                for record in folder.records():
                    self.headway[cell].add(record)
            yield

    def advance(self, searcher: Searcher, watcher: Watcher, deadline: float = math.inf) -> None:
        """Go round the cells until all are complete, or `time.monotonic` passes the deadline.

        A finished sweep gets a round too, as only loading the model shows that it is the same.
        """
        while True:
            target = next_target(self.headway.values(), deadline - time.monotonic())
            for cell in self._folders:
                if time.monotonic() > deadline:
                    return
                self._advance_cell(cell, searcher, watcher, target, deadline)
            if self.is_complete or time.monotonic() > deadline:
                return
            watcher.on_round_end()

    def rows(self) -> list[Row]:
        """Every cell at every budget, on the problems that all the cells have finished."""
        if not (count := common_count(self.headway.values())):
            return []
        return [row for each in self._folders.items() for row in rows_of(*each, count)]

    def _advance_cell(
        self, cell: Cell, searcher: Searcher, watcher: Watcher, target: int, deadline: float
    ) -> None:
        run = Run(cell.plan, searcher, self._folders[cell], like=self._begun_like(cell))
        try:
            self._write_state()
            watcher.on_cell(cell, run)
            for outcome in run.outcomes(watcher.on_iteration, first=target, deadline=deadline):
                self.headway[cell].add(outcome.record)
                watcher.on_outcome(outcome)
        finally:
            run.close()
            self._write_state()

    def _begun_like(self, cell: Cell) -> Json | None:
        """The header of a cell that asks for the same model, if one has begun."""
        same = (
            folder.header()
            for other, folder in self._folders.items()
            if all(other.values.get(name) == cell.values.get(name) for name in ("model", "quant"))
        )
        return next(filter(None, same), None)

    def _write_state(self) -> None:
        state = {"request": self._request, "complete": self.is_complete}
        write_json(self.path / _STATE_FILE, state)
