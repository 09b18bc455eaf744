"""Searches one problem of a run, grades it, and describes it as the run folder stores it."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from mcts_cpu.core.driver import Task
from mcts_cpu.core.requests import ContextOverflow
from mcts_cpu.problems import Problem
from mcts_cpu.scoring import ScorerError, counting_solves
from mcts_cpu.search.node import MCTSNode
from mcts_cpu.solving.attempt import Attempt
from mcts_cpu.solving.rewards import matches
from mcts_cpu.solving.workbench import Workbench

Json = dict[str, Any]


class Outcome(NamedTuple):
    record: Json
    """A line of problems.jsonl."""
    tree: Json


def search_problem(
    bench: Workbench,
    index: int,
    problem: Problem,
    on_iteration: Callable[[Problem, Attempt], None] = lambda _problem, _attempt: None,
) -> Task[Outcome]:
    """A problem that cannot be searched or graded is recorded with the reason, as wrong.

    `on_iteration` is also called once before the first iteration.
    """
    started = time.perf_counter()
    record = _unsolved_record(bench, index, problem)
    tree: Json = {"nodes": [], "history": []}
    attempt = None
    try:
        attempt = bench.attempt(problem.text, problem.answer)
        attempt.on_iteration = lambda attempt: on_iteration(problem, attempt)
        on_iteration(problem, attempt)
        solution = yield from attempt.run()
        tree = describe_tree(attempt, problem.answer)
        record |= {
            "prediction": solution.answer,
            "solution": solution.solution,
            "forced": solution.forced,
            "repairs": list(solution.repairs),
            "confidence": solution.confidence,
        }
        if problem.answer is not None:
            record |= _grades(tree["history"], problem.answer, attempt.settings.iterations)
    except (ContextOverflow, ScorerError) as error:
        record["error"] = str(error)
    if attempt:
        record |= {
            "iterations": len(attempt.search.history),
            "generated_tokens": attempt.meter.generated_tokens,
            "prompt_tokens": attempt.meter.prompt_tokens,
            "reused_tokens": attempt.meter.reused_tokens,
        }
    return Outcome(record | {"seconds": round(time.perf_counter() - started, 3)}, tree)


def describe_tree(attempt: Attempt, reference: str | None) -> Json:
    """The nodes, each after its parent, and what each iteration found."""
    numbers = {node: n for n, node in enumerate(attempt.search.root.descendants())}

    def grade(node: MCTSNode) -> bool | None:
        return None if reference is None else matches(node.state.answer, reference)

    def describe(node: MCTSNode) -> Json:
        described: Json = {
            "parent": numbers[node.parent] if node.parent else None,
            "text": node.action or "",
            "visits": node.visits,
            "total_reward": round(node.total_reward, 6),
        }
        if node.parent and node.state.steps[-1].is_repaired:
            described |= {"repaired": True, "repairs": list(node.state.steps[-1].repairs)}
        if node.parent and node.state.steps[-1].is_thought:
            described["thought"] = True
        if node.is_terminal:
            state = node.state
            described |= {"answer": state.answer, "forced": state.is_forced, "correct": grade(node)}
        return described

    nodes = [describe(node) for node in numbers]
    history = [
        {
            "rollout": numbers[iteration.rollout.leaf],
            "rollout_correct": grade(iteration.rollout.leaf),
            "best": numbers[iteration.best],
            "correct": grade(iteration.best),
            "generated_tokens": iteration.generated_tokens,
        }
        for iteration in attempt.search.history
    ]
    return {"nodes": nodes, "history": history}


def _unsolved_record(bench: Workbench, index: int, problem: Problem) -> Json:
    settings = bench.settings if problem.answer is not None else bench.settings.blind()
    grade = None if problem.answer is None else False
    return {
        "index": index,
        "id": problem.id,
        "problem": problem.text,
        "reference": problem.answer,
        "subject": problem.subject,
        "level": problem.level,
        "kind": "answer-guided" if settings.is_guided else "blind",
        "simulated": bench.is_simulated,
        "repair": settings.repairs,
        "prediction": None,
        "correct": grade,
        "solution": "",
        "confidence": None,
        "forced": False,
        "repairs": [],
        "first_rollout_correct": grade,
        "found": grade,
        "counting_correct": grade,
        "iterations": 0,
        "generated_tokens": 0,
        "prompt_tokens": 0,
        "reused_tokens": 0,
        "error": None,
    }


def _grades(history: list[Json], reference: str, tries: int) -> Json:
    return {
        "correct": bool(history) and history[-1]["correct"],
        "first_rollout_correct": bool(history) and history[0]["rollout_correct"],
        "found": any(iteration["rollout_correct"] for iteration in history),
        "counting_correct": counting_solves(reference, tries),
    }
