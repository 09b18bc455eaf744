"""The time left, against a simulated clock: on recorded searches of smollm3-3b, and on the stub."""

import gzip
import json
import re
from random import Random
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from paths import ROOT
from stored_runs import solved

from mcts_cpu.cli.main import group
from mcts_cpu.core.requests import Meter
from mcts_cpu.policy.stub import StubPolicy
from mcts_cpu.runs.estimate import Course, Estimate, limits_of
from mcts_cpu.runs.sweep import plots
from mcts_cpu.search.options import SearchOptions
from mcts_cpu.settings import Settings

ROWS = 16
TICK = 10
"""Tokens by which the simulation advances each row at a time."""


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    return now


def recorded(name):
    """Each problem's rollouts."""
    problems = {}
    with gzip.open(ROOT / "results" / f"math500_{name}.jsonl.gz") as file:
        for rollout in map(json.loads, file):
            problems.setdefault(rollout["id"], []).append(rollout)
    return list(problems.values())


def costs_of(rollouts):
    return [max(TICK, each["tokens"] - each["shared_tokens"]) for each in rollouts]


def guided(random, iterations):
    """The record ends at 50 iterations. The problems unsolved by then never are."""
    for rollouts in recorded("guided"):
        costs = costs_of(rollouts)
        if not any(each["correct"] for each in rollouts):
            costs += random.choices(costs, k=iterations - len(costs))
        yield costs


def blind(_random, _iterations):
    return map(costs_of, recorded("blind"))


def never_right(random, iterations):
    return ([random.randint(50, 250) for _ in range(iterations)] for _ in range(100))


def simulate(clock, searches, limits, batch_tokens, share=0.1):
    """The estimate of the time left against the true one, after a share of the tokens."""
    course = Course(len(searches), limits)
    estimate = Estimate([course])
    estimate.begin(ROWS)
    most = limits.max_tokens or 10**9
    due = share * sum(min(sum(costs), most) for costs in searches)
    waiting, flying, guess = list(enumerate(searches)), {}, None
    while waiting or flying:
        while waiting and len(flying) < ROWS:
            index, costs = waiting.pop(0)
            flying[index] = list(costs), Meter()
            estimate.watch(course, index, 0, flying[index][1])
        speed = TICK * min(limits.width, ROWS // len(flying))
        clock[0] += TICK * batch_tokens + speed * len(flying)
        for index, (costs, meter) in list(flying.items()):
            step = min(speed, costs[0])
            costs[0] -= step
            meter.generated_tokens += step
            due -= step
            if not costs[0]:
                del costs[0]
                estimate.watch(course, index, len(searches[index]) - len(costs), meter)
            if not costs or meter.generated_tokens >= most:
                outcome = solved(
                    index=index,
                    iterations=len(searches[index]) - len(costs),
                    stop_reason="tokens" if costs else None,
                    generated_tokens=meter.generated_tokens,
                )
                estimate.add(course, outcome.record)
                del flying[index]
        if guess is None and due <= 0:
            guess, then = estimate.seconds_left(), clock[0]
    return guess / (clock[0] - then)


CASES = [
    (guided, {"iterations": 50}),
    (guided, {"iterations": 200, "width": 1}),
    (guided, {"iterations": 50, "max_tokens": 2400}),
    (blind, {"iterations": 7}),
    (never_right, {"iterations": 20}),
]


@pytest.mark.parametrize("batch_tokens", [4, 10])
@pytest.mark.parametrize(("source", "limits"), CASES)
def test_after_a_tenth_it_is_within_a_factor_of_two(clock, source, limits, batch_tokens):
    """In four orders of five: the few long searches cannot always have shown themselves."""
    ratios = []
    for random in map(Random, range(10)):
        searches = list(source(random, limits["iterations"]))
        random.shuffle(searches)
        ratios.append(simulate(clock, searches, SearchOptions(**limits), batch_tokens))
    assert sum(0.5 < ratio < 2 for ratio in ratios) >= 8, ratios


THINKS = {"routes": "prose,program,thinking", "ctx": 8192, "max_rollout_tokens": 1536}


@pytest.mark.parametrize("share", [0.5, 0.8])
def test_a_vote_that_thinks_is_not_expected_to_use_up_its_iterations(clock, share):
    limits = limits_of(Settings.of(iterations=50, **THINKS))
    for random in map(Random, range(5)):
        searches = list(blind(random, limits.iterations))
        random.shuffle(searches)
        assert 0.5 < simulate(clock, searches, limits, 5, share) < 2


@pytest.mark.parametrize(
    ("options", "most"),
    [
        ({}, 2 * 1536 + 8192),
        ({"thinking": 512}, 3 * 1536 + 512),
        ({"max_tokens": 900}, 900),
        ({"reward": "answer"}, None),
        ({"early_stop": False}, None),
        ({"routes": "thinking,prose"}, None),
        ({"routes": "prose,program"}, None),
    ],
)
def test_only_a_thought_that_ends_a_search_bounds_its_tokens(options, most):
    assert limits_of(Settings.of(**THINKS | options)).max_tokens == most


def test_catching_up_with_replayed_steps_is_not_taken_for_slow_writing(clock):
    def seconds_left(catch_up):
        course = Course(1, SearchOptions(iterations=4, early_stop=False))
        estimate, source = Estimate([course]), SimpleNamespace(catch_up_tokens=catch_up)
        meter = Meter(generated_tokens=5010, replayed_tokens=5000, source=source)
        clock[0] += 60 + catch_up
        estimate.watch(course, 0, 1, meter)
        estimate.watch(course, 0, 1, meter)
        return estimate.seconds_left()

    assert seconds_left(catch_up=5000) == pytest.approx(seconds_left(catch_up=0))


@pytest.fixture
def stub(clock, tmp_path, monkeypatch):
    """Runs a command on the stub, at a second a token."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plots, "figures", lambda _rows: {})
    charge = StubPolicy._charge

    def timed(policy, state, step):
        before = state.prompt.meter.generated_tokens
        charge(policy, state, step)
        clock[0] += state.prompt.meter.generated_tokens - before

    monkeypatch.setattr(StubPolicy, "_charge", timed)
    options = "--model stub --data sample --out out"
    return lambda line: CliRunner().invoke(
        group, f"{line} {options}".split(), catch_exceptions=False, standalone_mode=False
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "line", ["run", "run --reward vote --iterations 16", "sweep --n 50 --grid seed=1,2"]
)
def test_a_command_says_early_and_rightly_how_long_it_will_take(stub, clock, line):
    said = re.findall(r"first ([\d.]+) (\w+), about ([\d.]+) (\w+) are left", stub(line).stderr)
    unit = {"s": 1, "min": 60, "h": 3600, "days": 86400}
    times = [(float(at) * unit[a], float(left) * unit[b]) for at, a, left, b in said]
    assert times[0][0] < clock[0] / 50 and len(times) < 15
    at, left = next(each for each in times if each[0] > clock[0] / 10)
    assert 0.5 < left / (clock[0] - at) < 2
