"""A search served from a record of steps is the search that the engine alone would have made."""

from concurrent.futures import Future

import numpy as np
import pytest
from scripted_engine import END, ScriptedEngine, hashed_logits

from mcts_cpu.core.driver import complete
from mcts_cpu.core.requests import Source
from mcts_cpu.policy.model_policy import ModelPolicy
from mcts_cpu.policy.options import PolicyOptions
from mcts_cpu.runs.formats import TOKEN_COUNTS
from mcts_cpu.runs.records import describe_tree
from mcts_cpu.runs.replay import Replay
from mcts_cpu.runs.shared_clock import SharedClock
from mcts_cpu.runs.step_record import StepRecord
from mcts_cpu.search.loop import Search, root_of
from mcts_cpu.search.options import SearchOptions
from mcts_cpu.search.uct import Uct


def rambling(tokens):
    """Short steps that often begin alike, and now and then the end of the text."""
    logits = hashed_logits(tokens)
    logits[ord("\n")], logits[END] = logits[97] + (tokens[-1] == ord("\n")) * 3, logits[98] - 2
    return logits


def searched(engine, source=None, **limits):
    options = PolicyOptions(max_rollout_tokens=40, system_prompt="Go", temperature=1.0)
    policy = ModelPolicy(engine, options)
    root = root_of("What?", policy, SearchOptions(iterations=12, early_stop=False, **limits))
    search = Search(root, policy, Uct(lambda state: len(state.solution) % 3 / 2))
    search.meter.source = source or Source()
    tree = describe_tree(complete(search.run(), engine), None)
    for node in tree.nodes:
        node.logprob = None  # That of a step cut short is prorated.
    return tree, search.meter


def replay(engine, path):
    """On a clock that counts the engine's batches."""
    clock = SharedClock(lambda: np.full(2, float(len(engine.pool.batches))))
    return Replay(StepRecord(path), clock, engine.vocabulary.decode)


@pytest.mark.parametrize("max_tokens", [None, 20, 150])
def test_each_search_gets_the_tree_and_the_counts_that_it_would_alone(tmp_path, max_tokens):
    engine, trees, replayed = ScriptedEngine(rambling), [], []
    for c in (0.1, 5.0, 0.1):
        tree, meter = searched(engine, replay(engine, tmp_path / "s"), c=c, max_tokens=max_tokens)
        alone, its_meter = searched(ScriptedEngine(rambling), c=c, max_tokens=max_tokens)
        assert tree == alone
        assert all(getattr(meter, name) == getattr(its_meter, name) for name in TOKEN_COUNTS)
        trees.append(tree)
        replayed.append(meter.replayed_tokens / meter.generated_tokens)
    assert replayed[0] == 0 < replayed[1] and replayed[2] == 1
    assert max_tokens or (trees[0] != trees[1] and replayed[1] < 1)


def test_a_replay_needs_no_model_and_counts_the_time_that_the_writing_took(tmp_path):
    first, second = ScriptedEngine(rambling), ScriptedEngine(rambling)
    searched(first, replay(first, tmp_path / "steps"))
    searched(second, source := replay(second, tmp_path / "steps"))
    assert second.pool.batches == []
    assert source.saved_seconds.tolist() == [len(first.pool.batches)] * 2


def test_going_on_from_replayed_steps_counts_what_the_engine_catches_up_on(tmp_path):
    first, second = ScriptedEngine(rambling), ScriptedEngine(rambling)
    searched(first, writer := replay(first, tmp_path / "steps"), max_tokens=150)
    _, meter = searched(second, follower := replay(second, tmp_path / "steps"))
    assert writer.catch_up_tokens == 0 < follower.catch_up_tokens
    assert follower.catch_up_tokens <= meter.replayed_tokens + meter.prompt_tokens


def test_a_damaged_or_half_written_line_is_written_again(tmp_path):
    path, engine = tmp_path / "steps", ScriptedEngine(rambling)
    whole, _ = searched(engine, replay(engine, path))
    path.write_bytes(path.read_bytes().replace(b"97", b"99", 1)[:-9])
    for is_mended in (False, True):
        engine = ScriptedEngine(rambling)
        assert searched(engine, replay(engine, path))[0] == whole
        assert (engine.pool.batches == []) == is_mended


def test_a_program_is_run_once(tmp_path):
    engine, ran = ScriptedEngine(), []

    def start(code):
        ran.append(code)
        (future := Future()).set_result((code.upper(), None))
        return future

    for code in "aba":
        task = replay(engine, tmp_path / "steps").compute(start, code)
        assert list(complete(task, engine)) == [code.upper(), None]
    assert ran == ["a", "b"]


def test_work_that_overlaps_divides_the_time():
    now = np.zeros(2)
    clock = SharedClock(now.copy)
    with clock.share() as long:
        now += 3
        with clock.share() as short:
            now += 4
    now += 100
    assert (long[0], short[0]) == (5, 2)
