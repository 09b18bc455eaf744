"""A sweep's folder, and the order in which its cells advance."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from mcts_cpu.errors import InputError
from mcts_cpu.files import write_json
from mcts_cpu.problems import Problem
from mcts_cpu.runs.estimate import Course, Estimate, limits_of
from mcts_cpu.runs.formats import Header, Outcome, SweepState
from mcts_cpu.runs.resuming import digest, fingerprint, require_same_plan
from mcts_cpu.runs.run_folder import DEFAULT_RUNS, RunFolder
from mcts_cpu.runs.runner import Run
from mcts_cpu.runs.searcher import Job, Searcher
from mcts_cpu.runs.stored_run import StoredRun
from mcts_cpu.runs.sweep.grid import Cell, by_model
from mcts_cpu.runs.sweep.pace import common_count, next_target
from mcts_cpu.runs.sweep.rows import Row, rows_of
from mcts_cpu.runs.sweep.stored_sweep import STATE_FILE, read_state
from mcts_cpu.search.solution import Solution


class Watcher(Protocol):
    def on_run(self, run: Run) -> None: ...

    def on_iteration(self, course: Course, job: Job, so_far: Solution) -> None: ...

    def on_outcome(self, course: Course, outcome: Outcome) -> None: ...


class Sweep:
    def __init__(self, cells: Sequence[Cell], path: Path | None) -> None:
        self.path = path or RunFolder.new("sweep-").path
        self.courses = {
            cell: Course(
                len(cell.plan.problems), cell.plan.settings.search, cell.team(), cell.label
            )
            for cell in cells
        }
        self.estimate = Estimate(list(self.courses.values()))
        self._folders = {cell: RunFolder(self.path / cell.folder_name) for cell in cells}
        self._request = digest({cell.label: fingerprint(cell.plan.options) for cell in cells})

    @property
    def is_complete(self) -> bool:
        return not any(course.left for course in self.courses.values())

    @property
    def common_count(self) -> int:
        return common_count([(each.planned, each.ended) for each in self.courses.values()])

    def unfinished_twin(self) -> Path | None:
        """Find the latest default folder in which this sweep is unfinished."""
        for file in sorted(DEFAULT_RUNS.glob(f"*/{STATE_FILE}"), reverse=True):
            with suppress(InputError, OSError):
                state = read_state(file.parent)
                if state.request == self._request and not state.complete:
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
                    self.courses[cell].add(record)
            yield

    def advance(self, searcher: Searcher, watcher: Watcher, deadline: float = math.inf) -> None:
        """Search until all the cells are complete, or `time.monotonic` passes the deadline.

        Cells of one model share its batches. Several models take turns in rounds, so that they are
        equally far at a stop. A finished sweep also gets a round, because the model's file can be
        compared with the stored checksum only once it is loaded.
        """
        groups = by_model(self.courses)
        target = planned = max(course.planned for course in self.courses.values())
        while True:
            if len(groups) > 1:
                left, allowed = self.estimate.seconds_left(), deadline - time.monotonic()
                target = next_target(self.common_count, planned, left, allowed)
            for cells in groups:
                if time.monotonic() > deadline:
                    return
                self._advance_together(cells, searcher, watcher, target, deadline)
            if self.is_complete:
                return

    def rows(self) -> list[Row]:
        """Every cell at every budget, on the problems that all the cells have finished."""
        if not (count := self.common_count):
            return []
        return [
            row
            for cell, folder in self._folders.items()
            for row in rows_of(StoredRun(folder.path), cell.values, cell.budgets, count)
        ]

    def _advance_together(
        self, cells: list[Cell], searcher: Searcher, watcher: Watcher, target: int, deadline: float
    ) -> None:
        courses, runs = [self.courses[cell] for cell in cells], list[Run]()

        def on_iteration(run: int, job: Job, so_far: Solution) -> None:
            meter = so_far.tree.state.prompt.meter
            self.estimate.watch(courses[run], job.index, so_far.iterations, meter)
            watcher.on_iteration(courses[run], job, so_far)

        with ExitStack() as stack:
            for cell in cells:
                folder = self._folders[cell]
                runs.append(Run(cell.plan, searcher, folder, like=self._begun_like(cell)))
                stack.callback(runs[-1].close)
                self.courses[cell].limits = limits_of(runs[-1].loaded.settings)
                watcher.on_run(runs[-1])
            self.estimate.begin(runs[-1].loaded.rows)
            self._write_state()
            stack.callback(self._write_state)
            settings, jobs = [run.settings for run in runs], self._jobs(cells, runs, target)
            for results in searcher.outcomes(settings, jobs, on_iteration, deadline):
                for run, outcome, *seconds in results:
                    runs[run].add(outcome, *seconds)
                    self.estimate.add(courses[run], outcome.record)
                    watcher.on_outcome(courses[run], outcome)

    def _jobs(self, cells: Sequence[Cell], runs: Sequence[Run], target: int) -> list[Job]:
        """One job for each problem and team. The team's cells search it in turn and share steps."""
        wanted: dict[tuple[int, Problem, str], list[int]] = {}
        for number, (cell, run) in enumerate(zip(cells, runs, strict=True)):
            team = f"{cell.team(run.loaded.settings)} {run.loaded.sha256}"
            for index, problem in run.problems_left():
                if index < target:
                    wanted.setdefault((index, problem, team), []).append(number)
        jobs = [
            Job(index, problem, numbers, True, self.path / "steps" / digest({team: problem.text}))
            for (index, problem, team), numbers in wanted.items()
        ]
        return sorted(jobs, key=lambda job: job.index)

    def _begun_like(self, cell: Cell) -> Header | None:
        """The header of a cell that asks for the same model, if one has begun."""
        same = (
            folder.header()
            for other, folder in self._folders.items()
            if all(other.values.get(name) == cell.values.get(name) for name in ("model", "quant"))
        )
        return next(filter(None, same), None)

    def _write_state(self) -> None:
        cells = list(self.courses)
        state = SweepState(
            request=self._request,
            complete=self.is_complete,
            cells=[cell.folder_name for cell in cells],
            axes=list(cells[0].values),
            iterations=tuple(sorted({budget for cell in cells for budget in cell.budgets})),
        )
        write_json(self.path / STATE_FILE, state.as_json())
