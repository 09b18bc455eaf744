"""What users wait for: a competent model, real problems, and no reference answer.

An hour is too short to measure accuracy. So each contestant's speed is measured live, and the
tokens that it needs for an accuracy come from replaying a store of the same model's rollouts.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

from mcts_cpu.core.reading import Selection
from mcts_cpu.errors import InputError
from mcts_cpu.models.store import note
from mcts_cpu.runs.comparison.arms import Arm, Trace
from mcts_cpu.runs.comparison.figures import cost, full_cost, within
from mcts_cpu.runs.comparison.replay import Store
from mcts_cpu.runs.rollouts import read_rollouts
from mcts_cpu.solver import Solver

from . import full_batch, product, server, textbook
from .measuring import Measurement, in_own_process
from .workloads import Workload

_SERVER_SECONDS, _TEXTBOOK_SECONDS = 600, 240
_SOLVED_ALONE = 3
_BUDGETS = 20


class Need(NamedTuple):
    accuracy: float
    tokens: float
    """Generated for a problem, on average."""


def at_equal_accuracy(*arms: Sequence[Trace]) -> list[Need]:
    """The cheapest budget at which each arm is as accurate as the worst of them at its end."""
    goal = min(fmean(trace[-1].correct for trace in traces) for traces in arms)

    def need(traces: Sequence[Trace]) -> Need:
        budgets = (full_cost(traces) * (n + 1) / _BUDGETS for n in range(_BUDGETS))
        stops = [*(within(traces, budget) for budget in budgets), [trace[-1] for trace in traces]]
        needs = (Need(fmean(end.correct for end in ends), cost(ends)) for ends in stops)
        return next(each for each in needs if each.accuracy >= goal)

    return list(map(need, arms))


def measure(
    workload: Workload,
    store: Path,
    offset: int,
    rivals: Sequence[str],
    server_command: Sequence[str],
) -> Iterator[dict[str, Any]]:
    """The figures so far, after each contestant, so that a failure costs only its own minutes."""
    rows = read_rollouts(store)
    recorded = Store.of_part(rows, Selection(offset=offset))
    if rows[0]["model"] != workload.model.name:
        raise InputError(f"{store} was recorded with {rows[0]['model']}, not {workload.model.name}")
    arms = Arm("mcts", tuple(workload.settings.policy.route_names)), Arm("majority", ("prose",))
    ours, theirs = at_equal_accuracy(*map(recorded.replay, arms))
    note("Measuring the product")
    run, recording = in_own_process(product.run_recorded, workload)
    figures: dict[str, Any] = {
        "model": workload.model.name,
        "data": workload.source,
        "problems": len(workload.questions),
        "right": run.right,
        "replayed_problems": len(recorded.problems),
        "contestants": {"product": _figures(run, ours)},
    }
    yield figures
    # The rivals are stopped in full flow, so they alone are spared a run's thin end.
    plain = workload.in_prose()
    if "server" in rivals:
        note("Measuring llama-server")
        # It is fastest with more slots than the product's default memory holds.
        doubled = replace(plain.doubled(), seconds=_SERVER_SECONDS)
        rival = in_own_process(server.run, doubled, server_command)
        figures["contestants"]["server"] = _figures(rival, theirs)
        yield figures
    if "textbook" in rivals:
        note("Measuring the textbook search")
        rival = in_own_process(textbook.run, replace(plain, seconds=_TEXTBOOK_SECONDS))
        figures["contestants"]["textbook"] = _figures(rival, theirs, rereads=True)
        yield figures
    if "bare" in rivals:
        figures["depth"] = depth = round(fmean(slot.position for slot in recording.slots))
        figures["full_batch"] = in_own_process(full_batch.rates, workload, depth)
        yield figures
    note("Measuring solve")
    yield figures | {"solve": in_own_process(waits, workload.first(_SOLVED_ALONE))}


def waits(workload: Workload) -> dict[str, Any]:
    """Seconds to load the model, and then for each problem alone to its first word and answer."""

    def wait(problem: str) -> tuple[float, float]:
        assert solver.engine
        solver.engine.reset()
        started, words = time.perf_counter(), []
        search = solver.search(problem)
        search.watch(lambda _text: words.append(time.perf_counter() - started))
        solver.finish(search)
        return words[0], time.perf_counter() - started

    started = time.perf_counter()
    alone = replace(workload.settings, engine=replace(workload.settings.engine, parallel=None))
    with Solver.of(alone) as solver:
        load = time.perf_counter() - started
        first_word, answer = zip(*(wait(each.text) for each in workload.questions), strict=True)
    return {"load": load, "first_word": first_word, "answer": answer}


def _figures(run: Measurement, need: Need, *, rereads: bool = False) -> dict[str, Any]:
    """Prompts cost so much a problem, unless a path is read again at each change of branch."""
    total = run.total()
    rate = total.evaluated / run.seconds
    share = need.tokens / max(total.generated, 1) if rereads else 1 / len(run.tallies)
    prompt_tokens = share * (total.evaluated - total.generated)
    return need._asdict() | {
        "live_seconds": run.seconds,
        "live_generated": total.generated,
        "tokens_a_second": rate,
        "seconds_a_right_answer": (need.tokens + prompt_tokens) / rate / max(need.accuracy, 1e-9),
        "peak_bytes": run.peak_bytes,
        "build": run.build,
    }


def markdown(figures: Mapping[str, Any]) -> str:
    contestants, solve = figures["contestants"], figures["solve"]
    ours = contestants["product"]
    lines = [
        f"{figures['model']}, blind. Speed is live, on {figures['problems']} problems of "
        f"{figures['data']}; accuracy and tokens are replayed, on {figures['replayed_problems']}. "
        "The textbook search is credited with a majority vote's.\n",
        "| | Accuracy | Tokens a problem | Tokens a second | Seconds a right answer | Ratio |",
        "|---|---|---|---|---|---|",
    ]
    for name, each in contestants.items():
        seconds = each["seconds_a_right_answer"]
        lines.append(
            f"| {name} | {each['accuracy']:.1%} | {each['tokens']:,.0f} "
            f"| {each['tokens_a_second']:.1f} | {seconds:.0f} "
            f"| {seconds / ours['seconds_a_right_answer']:.2f}× |"
        )
    lines.append(
        f"\nLive, the product got {figures['right']} of {figures['problems']} right in "
        f"{ours['live_seconds'] / 60:.0f} minutes."
    )
    if rates := figures.get("full_batch"):
        best = max(rates.values())
        lines.append(
            f"\nThe bare library's best full batch, {figures['depth']} tokens deep: {best:.1f} "
            f"tokens a second. The whole run reached {ours['tokens_a_second'] / best:.0%} of it."
        )
    lines.append(
        f"\n`solve` loads in {solve['load']:.0f} s. Its first word then takes "
        f"{median(solve['first_word']):.0f} s and its answer {median(solve['answer']):.0f} s, "
        f"the medians of {len(solve['answer'])} problems."
    )
    return "\n".join(lines)
