"""`compare`, live and replayed, and the rollouts that it replays."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from msgspec.structs import replace
from paths import DATA

from mcts_cpu import InputError
from mcts_cpu.cli.main import group
from mcts_cpu.runs.comparison.arms import Arm, Moment, rivals_among
from mcts_cpu.runs.comparison.figures import majority_at, pass_at, within
from mcts_cpu.runs.comparison.plot import draw
from mcts_cpu.runs.comparison.replay import Store
from mcts_cpu.runs.rollouts import RolloutRow, read_rollouts

STUB = "--model stub --data sample --n 6"


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(group, line.split(), catch_exceptions=False).stdout


def row(route, vote, *, greedy=False, problem="p"):
    """Answer 0 is the right one."""
    facts = {"id": problem, "route": route, "vote": vote, "correct": vote == 0, "greedy": greedy}
    usual = {"kind": "blind", "independent": True, "forced": False, "warning_signs": []}
    cost = {"tokens": 100 if route == "prose" else 40, "logprob": -1.0}
    return RolloutRow(**facts, **usual, **cost, model="tiny", data="sums", simulated=False)


def test_a_replay_spends_and_answers_as_the_strategy_would():
    store = Store(
        [row("prose", 1, greedy=True), row("program", 0, greedy=True)]
        + [row(route, 0) for route in ("prose", "program") * 3]
    )
    assert store.replay(Arm("greedy", ("prose",))) == [[Moment(100, False, True)]]
    assert store.replay(Arm("majority", ("prose",)))[0][-1] == Moment(400, True, False)
    [trace] = store.replay(Arm("mcts", ("prose", "program")))
    assert [moment.tokens for moment in trace] == [100, 140, 240]
    assert [moment.correct for moment in trace] == [False, False, True]


def test_a_replay_gives_every_problem_equally_many_samples():
    store = Store([row("prose", 0), *[row("prose", 1, problem="hard")] * 5])
    assert list(map(len, store.samples("prose"))) == [1, 1]
    with pytest.raises(InputError, match="not recorded"):
        store.replay(Arm("greedy", ("prose",)))


def test_a_search_gets_the_extra_rollouts_of_hard_problems_only_if_it_stops_on_the_easy_ones():
    def recording(problem, *votes):
        rows = [row("prose", vote, greedy=not n, problem=problem) for n, vote in enumerate(votes)]
        return [*rows, *(row("program", votes[1], greedy=g, problem=problem) for g in (1, 0))]

    store = Store([*recording("easy", 0, 0), *recording("hard", 1, 0, 0)])
    for strategy, lengths in ("mcts", [2, 3]), ("majority", [4, 4]):
        assert list(map(len, store.replay(Arm(strategy, ("prose", "program"))))) == lengths
    assert list(map(len, store.replay(Arm("mcts", ("prose",))))) == [2, 2]


@pytest.mark.parametrize("module", ["mcts_cpu.runs.recorder", "scripts.record_rollouts"])
def test_the_recorder_writes_more_where_prose_disagrees(cli, module):
    strategy = f"--strategy {module}:Recorder"
    cli(f"run --model stub --data sample --n 12 --routes prose,program {strategy} --out r")
    problems = Store(read_rollouts(Path("r"))).problems
    for each in problems:
        is_disputed = len({vote.vote for vote in each["prose"].votes[:3]}) > 1
        counts = [len(each[route].votes) for route in ("prose", "program")]
        assert counts == ([5, 2] if is_disputed else [3, 1])
    assert {len(each["prose"].votes) for each in problems} == {3, 5}


def test_the_recorder_names_the_routes_that_it_needs(cli):
    with pytest.raises(InputError, match="needs --routes prose,program"):
        cli(f"run {STUB} --strategy mcts_cpu.runs.recorder:Recorder")


@pytest.mark.slow
def test_a_budget_does_not_cap_the_rows_that_have_none(cli):
    def unlimited(options):
        rows = (line.split() for line in cli(f"compare {STUB} {options}").splitlines())
        return [cells for cells in rows if cells[:1] == ["none"]]

    rows = unlimited("--budget 120 --out a")
    assert rows == unlimited("--out b")
    assert max(int(cells[2].replace(",", "")) for cells in rows) > 240


def test_a_budget_is_a_mean_so_what_one_search_saves_another_spends():
    easy = [Moment(10, True, False)]
    hard = [Moment(tokens, tokens > 40, True) for tokens in (10, 30, 50, 70)]
    assert [[end.tokens for end in within([easy, hard], b)] for b in (1, 29, 30, 99)] == [
        [10, 10], [10, 30], [10, 50], [10, 70],
    ]  # fmt: skip


def test_pass_and_majority_at_k():
    samples = [[row("prose", vote) for vote in (0, 1, 1, None)]]
    assert [pass_at(k, samples) for k in (1, 2, 4)] == [0.25, 0.5, 1]
    assert [majority_at(k, samples) for k in (1, 4)] == [0.25, 0]
    assert majority_at(2, [samples[0][:2]]) == 0.5


@pytest.mark.slow
def test_a_recording_is_exported_without_text_and_replays_as_its_folder_does(cli):
    cli(f"run {STUB} --reward vote --routes prose,program --no-early-stop --iterations 8 --out r")
    cli("export r --format rollouts")
    cli("export r --format rollouts --no-text --out store.jsonl.gz")
    rows = list(map(json.loads, Path("r/rollouts.jsonl").read_text().splitlines()))
    assert len(rows) == 48 and sum(each["greedy"] for each in rows) == 12
    assert all(
        each["logprob"] == pytest.approx(sum(each["step_logprobs"]), abs=1e-3) for each in rows
    )
    stored = gzip.decompress(Path("store.jsonl.gz").read_bytes()).decode()
    assert "prompt" not in stored and "gives" not in stored
    table = cli("compare store.jsonl.gz")
    cli("export r --format rollouts --chat --out chat.jsonl")
    assert table == cli("compare r") == cli("compare chat.jsonl")
    assert "stub on sample, n = 6, blind, replayed, simulated" in table
    assert "mcts@prose,program" in table and "pass@k (answer-guided)" in table
    assert "n = 2," in cli("compare r --offset 4 --arm best-of-n@program")
    assert Path("results/plots/comparison.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_live_comparison_resumes(cli):
    table = cli(f"compare {STUB} --budget 300")
    assert "blind, live, simulated" in table and table == cli(f"compare {STUB} --budget 300")
    assert len(list(Path("results/runs/comparison").glob("*/run.json"))) == 3


def saved_part(cli, name, options):
    cli(f"compare --model stub --data sample --iterations 3 {options} --out {name}")
    [path] = Path(name).glob("*.json")
    return path


def test_the_parts_of_a_comparison_join_into_the_whole(cli):
    first, second = saved_part(cli, "a", "--n 4"), saved_part(cli, "b", "--offset 4 --n 2")
    joined = cli(f"compare {first} {second}")
    assert "n = 6, blind, live, simulated" in joined
    assert cli(f"compare {STUB} --iterations 3").startswith(joined.rpartition("Plot")[0].rstrip())
    assert "majority@" not in cli(f"compare {first} --arm greedy --arm mcts")


def test_parts_with_different_arms_join_on_those_that_all_have(cli):
    arms = "--arm greedy --arm mcts"
    first, second = saved_part(cli, "a", "--n 4"), saved_part(cli, "b", f"--offset 4 --n 2 {arms}")
    assert cli(f"compare {first} {second}") == cli(
        f"compare {saved_part(cli, 'c', '--n 6')} {arms}"
    )


def test_an_arm_can_be_added_to_a_comparison_later(cli):
    early = saved_part(cli, "a", "--n 4 --arm greedy --arm majority")
    late = [saved_part(cli, f"b{at}", f"--offset {at} --n 2 --arm mcts") for at in (2, 0)]
    whole = saved_part(cli, "c", "--n 4")
    assert cli(f"compare {early} {late[0]} {late[1]}") == cli(f"compare {whole}")


def test_named_arms_are_compared_on_the_problems_that_they_share(cli):
    arms = "--arm greedy --arm mcts"
    first = saved_part(cli, "a", "--n 4 --arm greedy")
    second = saved_part(cli, "b", "--offset 1 --n 5 --arm mcts")
    shared = cli(f"compare {first} {second} {arms}")
    assert "n = 3" in shared
    assert shared == cli(f"compare {saved_part(cli, 'c', f'--offset 1 --n 3 {arms}')}")


def test_a_part_that_repeats_an_id_keeps_both_searches(cli):
    path = saved_part(cli, "a", "--n 2")
    before = cli(f"compare {path}")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"ids": ["same", "same"]}))
    assert cli(f"compare {path}") == before


def test_parts_with_one_digest_for_all_arms_join_if_it_is_the_same(cli):
    paths = [saved_part(cli, str(at), f"--offset {at} --n 1") for at in range(3)]
    for path, request in zip(paths, "aab", strict=True):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"request": request}))
    assert "n = 2" in cli(f"compare {paths[0]} {paths[1]}")
    with pytest.raises(InputError, match="differ in their options"):
        cli(f"compare {paths[0]} {paths[2]}")


@pytest.mark.parametrize(
    ("options", "more", "cause"),
    [
        ("--offset 1 --n 2", "", "in more than one of the files"),
        ("--offset 2 --n 1 --seed 1", "", "differ in their options"),
        ("--offset 2 --n 1 --arm best-of-n", "", "no arm ran on every problem"),
        ("--offset 2 --n 1 --arm best-of-n", "--arm greedy --arm best-of-n", "no problem was run"),
        ("--n 2 --arm best-of-n --model stub-weak", "", "differ in their model or data"),
        ("--offset 2 --n 1", "--arm best-of-n", "was not run"),
        ("--offset 2 --n 1", "--n 1", "--n does not apply"),
        ("--offset 2 --n 1", "b", "give one store"),
    ],
)
def test_parts_that_do_not_belong_together_are_refused(cli, options, more, cause):
    first, second = saved_part(cli, "a", "--n 2"), saved_part(cli, "b", options)
    with pytest.raises(InputError, match=cause):
        cli(f"compare {first} {second} {more}")


def test_an_arm_can_have_its_own_iterations(cli):
    path = saved_part(cli, "a", "--n 2 --arm majority:2 --arm majority --arm majority@program:4")
    lengths = {arm: len(its[0]) - 1 for arm, its in json.loads(path.read_text())["arms"].items()}
    assert lengths == {"majority@prose:2": 2, "majority@prose": 3, "majority@program:4": 4}
    assert "majority@prose:2" in cli(f"compare {path} --arm majority:2")
    assert len(Store([row("prose", 0)] * 5).replay(Arm.parse("majority:2", "prose"))[0]) == 2
    own = "mcts_cpu.runs.recorder:Recorder"
    assert Arm.parse(own, "prose") == Arm(own, ("prose",))
    assert Arm.parse(f"{own}:3", "prose") == Arm(own, ("prose",), 3)


def test_differences_are_taken_from_the_arms_that_are_named():
    arms = [Arm.parse(each, "prose") for each in ("majority:2", "majority@program", "mcts")]
    assert rivals_among(arms, []) == {"majority": arms[0]}
    names = ["majority@prose:2", "majority@program", "mcts"]
    assert rivals_among(arms, names) == dict(zip(names, arms, strict=True))
    with pytest.raises(InputError, match="--against major is none of the arms"):
        rivals_among(arms, ["major"])


def test_a_saved_comparison_that_lacks_a_search_is_refused(cli):
    path = saved_part(cli, "a", "--n 2")
    saved = json.loads(path.read_text())
    saved["arms"]["mcts@prose"].pop()
    path.write_text(json.dumps(saved))
    with pytest.raises(InputError, match="is damaged: every arm"):
        cli(f"compare {path}")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("compare guided", "answer-guided run cannot be replayed"),
        ("compare old", "did not store each rollout's tokens"),
        ("compare junk.gz", "not a file of rollouts"),
        ("compare guided/problems.jsonl", "is damaged"),
        ("compare guided --temperature 1", "--temperature does not apply"),
        ("compare --reward answer", "--reward does not apply"),
        ("compare --arm beam", "must be one of"),
    ],
)
def test_what_cannot_be_compared_is_refused(cli, line, cause):
    cli("run --model stub --data sample --n 1 --iterations 1 --out guided")
    shutil.copytree(DATA / "release/vote", "old")
    Path("junk.gz").write_text("text")
    with pytest.raises(InputError, match=cause):
        cli(line)


def test_a_replay_folds_a_branch_into_the_attempt_that_it_revises():
    def branch(vote, revises):
        return replace(row("prose", vote), independent=False, revises=revises, shared_tokens=70)

    first = [row("prose", 1, greedy=True), row("prose", 2), branch(0, 0), branch(None, 2)]
    assert Store(first).replay(Arm("greedy", ("prose",))) == [[Moment(160, True, True)]]


def test_an_export_says_which_rollout_a_branch_revises_and_why(cli):
    cli("run --model stub-weak --data sample --n 6 --reward vote --no-repair --out run")
    rows = read_rollouts(Path("run"))
    branches = [each for each in rows if each.cause]
    assert branches and not any(each.independent for each in branches)
    for branch in branches:
        revised = [each for each in rows if each.id == branch.id][branch.revises]
        assert "faulted" in revised.warning_signs and "proven wrong" in branch.cause


def test_thoughts_about_only_some_problems_leave_out_none_of_the_others():
    store = Store([row("prose", 0), *(row(r, 1, problem="hard") for r in ("prose", "thinking"))])
    assert (store.routes, store.left_out) == (["prose"], 0)


def test_a_plotted_line_ends_where_its_searches_do(tmp_path, monkeypatch):
    """A mean of 1.4 tokens, multiplied and divided again, falls just short of itself."""
    ends = []
    monkeypatch.setattr(Axes, "plot", lambda _axes, x, y, **_: ends.append((x[-1], y[-1])))
    monkeypatch.setattr(Axes, "legend", lambda _axes, **_: None)
    late = [Moment(1, False, True), Moment(3, True, False)]
    draw({Arm("mcts", ("prose",)): [late, *[[Moment(1, True, False)]] * 4]}, "", tmp_path / "a.png")
    assert ends == [(1.4, 1.0)]


def test_a_plots_ticks_say_where_they_are(tmp_path, monkeypatch):
    """A tick at 77.5 % must not read 78 %."""
    figures = []
    save = Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: (figures.append(f), save(f, *a, **k)))
    traces = {
        Arm(strategy, ("prose",)): [[Moment(1, index < right, False)] for index in range(100)]
        for strategy, right in (("majority", 74), ("mcts", 91))
    }
    draw(traces, "", tmp_path / "a.png")
    labels = figures[0].axes[0].get_yticklabels()
    shown = [float(label.get_text().rstrip("%")) for label in labels]
    assert 77.5 in shown
    assert shown == pytest.approx([100 * label.get_position()[1] for label in labels])
