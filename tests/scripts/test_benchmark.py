"""The benchmark's wiring and arithmetic, on a tiny model. Nothing here judges a time."""

import json
import sys
from dataclasses import replace

import pytest
from random_models import write_tiny_qwen2

from mcts_cpu.core.driver import Driver, complete
from mcts_cpu.core.requests import Continuation
from mcts_cpu.runs.comparison.arms import Moment
from scripts.bench import bare, product, real, server, tables, textbook, workloads
from scripts.bench.measuring import Measurement, Tally
from scripts.bench.probes import Pair
from scripts.bench.results import Contest, Results, compare, describe_machine
from scripts.bench.scripted import Script, ScriptedPolicy


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    path = write_tiny_qwen2(tmp_path_factory.mktemp("model") / "tiny.gguf")
    return {"model": str(path), "threads": 1}


@pytest.fixture(scope="module")
def workload(options):
    return workloads.shape_workload(workloads.Size(2, 3, 1), options)


def measured(seconds, *tallies):
    return Measurement(seconds=seconds, peak_bytes=1, tallies=list(tallies))


def test_a_scripted_solution_is_as_long_for_the_product_as_for_a_rival(workload):
    search = replace(workload.settings.search, iterations=1)
    once = replace(workload, settings=replace(workload.settings, search=search))
    lengths = [sum(once.script.lengths(question.text)) for question in once.questions]
    for contestant in (product, textbook):
        assert [tally.generated for tally in contestant.run(once).tallies] == lengths


def test_an_end_of_text_does_not_cut_a_scripted_step(workload):
    class AlwaysEnding:
        is_idle = False

        def __init__(self):
            self.driver = Driver(self)

        def submit(self, _request, ticket):
            self.ticket = ticket

        def step(self):
            return [(self.ticket, Continuation((), "", 0.0, "end"))]

    policy = ScriptedPolicy(Script(step_tokens=(4,)), workload.settings.policy, None)
    assert len(complete(policy.next_step(policy.start("a"), 0), AlwaysEnding()).tokens) == 4


def test_the_bare_loop_evaluates_what_the_product_did(workload):
    ours, recording = product.run_recorded(workload)
    limit = bare.run(workload, recording).total()
    assert (limit.generated, limit.evaluated) == (ours.total().generated, ours.total().evaluated)
    assert "share" in {name for name, _ in recording.timed}


def test_resetting_costs_the_textbook_search_its_prompt_on_every_call(workload):
    kept, reset = (textbook.run(workload, resets).total() for resets in (False, True))
    assert kept.rollouts == reset.rollouts == 6
    assert reset.evaluated > 2 * 6 * len(workload.script.prompt("a")) > kept.evaluated


@pytest.mark.parametrize("contestant", [product, textbook])
def test_revisiting_a_finished_solution_is_no_rollout(contestant, options):
    narrow = workloads.scripted_workload(Script(steps=1), 1, 6, options | {"max_children": 2})
    assert contestant.run(narrow).total().rollouts == 2


def test_a_server_that_does_not_start_is_reported(workload):
    with pytest.raises(server.ServerError, match="did not start"):
        server.run(workload, [sys.executable])


def test_each_side_pays_only_for_the_accuracy_that_both_reach():
    def traces(cost, *right_from):
        return [[Moment(cost * n, n >= first, True) for n in (1, 2, 3)] for first in right_from]

    needs = real.at_equal_accuracy(traces(10, 1, 2, 3, 9), traces(100, 1, 3, 9, 9))
    assert needs == [(0.5, 20), (0.5, 300)]


@pytest.mark.parametrize(("rereads", "seconds"), [(False, 14), (True, 12)])
def test_a_right_answer_is_charged_its_prompts_and_the_wrong_answers(rereads, seconds):
    run = measured(24, Tally(1, 100, 120, 0), Tally(1, 100, 120, 0))
    figures = real._figures(run, real.Need(0.5, 50), rereads=rereads)
    assert figures["seconds_a_right_answer"] == pytest.approx(seconds)


@pytest.mark.slow
def test_the_real_workload_stops_its_rival_and_reports_each_wait(options, tmp_path, monkeypatch):
    monkeypatch.setattr(real, "in_own_process", lambda function, *given: function(*given))
    monkeypatch.setattr(real, "_TEXTBOOK_SECONDS", 0.2)
    short = options | {"iterations": 2, "max_rollout_tokens": 4}
    workload = workloads.workload_of("sample", 2, short)
    row = {"id": "p", "route": "prose", "vote": 0, "answer": "0", "correct": True, "tokens": 50}
    row |= {"model": workload.model.name, "data": "sample", "kind": "blind", "simulated": False}
    row |= {"independent": True, "forced": False, "warning_signs": [], "logprob": -1.0}
    store = tmp_path / "store.jsonl"
    rows = [row | {"id": "skipped", "correct": False}, row]
    lines = (json.dumps(each | {"greedy": g}) + "\n" for each in rows for g in (True, False))
    store.write_text("".join(lines))
    stages = real.measure(workload, store, 1, ["textbook", "bare"], [])
    assert list(next(stages)["contestants"]) == ["product"]
    *_, figures = stages
    assert list(figures["contestants"]) == ["product", "textbook"]
    assert list(figures["full_batch"]) == [16, 32] and len(figures["solve"]["answer"]) == 2
    assert "| textbook | 100.0% | 50 |" in real.markdown(figures)
    assert f"got {figures['right']:d} of 2 right" in real.markdown(figures)


def test_a_ratio_splits_into_fewer_and_faster_tokens_on_the_same_problems():
    ours = measured(10, Tally(4, 50, 100, 0), Tally(4, 50, 500, 0))
    ratio = compare(ours, measured(10, Tally(4, 50, 200, 0)))
    assert (*ratio, ratio.overall) == (2, 3, 6)


def test_the_report_marks_missed_targets_and_names_no_folder(workload):
    work = [Tally(4, 50, 100, 0)] * 2
    runs = {
        "product": [measured(1, *work)] * 3,
        "textbook": [measured(seconds, *work) for seconds in (2, 3, 5)],
        "reset": [measured(2, work[0])] * 3,
        "server": [replace(measured(2, *work), build="CPU : SSE3 = 1")] * 3,
    }
    contests, probes = {"small": Contest(workload, runs)}, {"help": [Pair(0.01, 0.06)]}
    results = Results({}, describe_machine() | {"features": "SSE3 = 1 | AVX = 1"}, contests, probes)
    text = tables.markdown(results)
    assert "| 3.00× (2.00–5.00) | 2.5× or more | yes |" in text
    assert "| 4.00× | 6× or more | **no** |" in text
    assert "| within 5× | **no** |" in text
    assert "lacks AVX, so" in text
    assert "ran the first 1 only" in text
    folder = workload.model.path.parent.name
    assert f"{folder}/" not in text + json.dumps(results.as_json())
