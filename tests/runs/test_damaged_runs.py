"""Run folders that earlier releases stored, or that were edited, merged or left by a kill."""

import gzip
import json
import math
from pathlib import Path

import pytest
from click.testing import CliRunner
from paths import DATA, ROOT

from mcts_cpu.cli.commands.run import command
from mcts_cpu.errors import InputError
from mcts_cpu.files import require_writable
from mcts_cpu.report.page import runs_page
from mcts_cpu.runs.formats import Header, Record, Summary, SweepState, Tree
from mcts_cpu.runs.rollouts import read_rollouts
from mcts_cpu.runs.stored_run import StoredRun

DEAD_PROCESS = 999_999_999


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(n, *more):
    arguments = ["--model", "stub", "--data", "sample", "--iterations", "2", "--out", "out"]
    return CliRunner().invoke(command, [*arguments, "--n", str(n), *more], catch_exceptions=False)


def edit(name, place, value):
    """Give the field at a dotted place another value, or with `...` leave it out."""
    part = whole = json.loads(Path("out", name).read_text())
    *above, last = (int(key) if key.lstrip("-").isdigit() else key for key in place.split("."))
    for key in above:
        part = part[key]
    part[last] = value
    if value is ...:
        del part[last]
    Path("out", name).write_text(json.dumps(whole) + "\n")


def holds(written, stored):
    """Whether JSON has everything that the stored JSON has."""
    if isinstance(stored, dict):
        return all(name in written and holds(written[name], stored[name]) for name in stored)
    if isinstance(stored, list):
        return len(written) == len(stored) and all(map(holds, written, stored))
    return written == stored


def test_a_tree_with_grades_is_refused_where_there_is_no_reference():
    run(1)
    for name in ("reference", "correct", "first_rollout_correct", "found", "counting_correct"):
        edit("problems.jsonl", name, None)
    with pytest.raises(InputError, match="00000.json is damaged: `correct` must be null"):
        runs_page([StoredRun(Path("out"))])


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        (Header, "run.json"),
        (Record, "problems.jsonl"),
        (Tree, "trees/*.json"),
        (Summary, "summary.json"),
        (SweepState, "sweep.json"),
    ],
)
def test_a_type_keeps_every_field_that_earlier_releases_stored(kind, pattern):
    files = list(DATA.rglob(pattern))
    assert files
    for file in files:
        data = file.read_bytes()
        for text in data.splitlines() if file.suffix == ".jsonl" else [data]:
            assert holds(kind.read(text, file).as_json(), json.loads(text)), file


@pytest.mark.parametrize("path", sorted(ROOT.glob("results/math*.jsonl.gz")), ids=lambda p: p.name)
def test_a_published_store_is_read_whole(path):
    stored = list(map(json.loads, gzip.decompress(path.read_bytes()).splitlines()))
    assert holds([row.as_json() for row in read_rollouts(path)], stored)


def test_a_resume_keeps_an_option_that_this_release_does_not_have():
    run(1)
    edit("run.json", "options.retired", 7)
    run(2)
    for name in ("run.json", "summary.json"):
        assert json.loads(Path("out", name).read_text())["options"]["retired"] == 7


TREE = "trees/00000.json"


@pytest.mark.parametrize(
    ("name", "place", "value", "cause"),
    [
        ("run.json", "format_version", 2, "not in a format that this version"),
        ("run.json", "run_id", ..., "missing required field `run_id`"),
        ("run.json", "n", 0, r">= 1 - at `\$.n`"),
        ("run.json", "warnings", [1], r"Expected `str`, got `int` - at `\$.warnings\[0\]`"),
        ("run.json", "options.model", ..., "missing required field `model`"),
        ("run.json", "options.iterations", 10**30, r"\$.iterations"),
        ("problems.jsonl", "index", -1, r"line 1 is damaged: .*\$.index"),
        ("problems.jsonl", "generated_tokens", 0.5, r"\$.generated_tokens"),
        ("problems.jsonl", "seconds", math.inf, r"\$.seconds"),
        ("problems.jsonl", "seconds", math.nan, r"\$.seconds"),
        ("problems.jsonl", "found", None, "`found` and .* may be null only where"),
        ("problems.jsonl", "reference", None, "`correct` must be null where"),
        (TREE, "nodes.0.parent", 0, "`parent` of node 0"),
        (TREE, "nodes.1.parent", 1, "`parent` of node 1"),
        (TREE, "nodes.1.parent", None, "`parent` of node 1"),
        (TREE, "nodes.1.programs", [{"code": ""}], "missing required field `output`"),
        (TREE, "nodes.-1.forced", ..., "the end of a solution needs"),
        (TREE, "history.0.best", 999, "iteration 0 .* names a node that is not there"),
    ],
)
def test_a_damaged_field_is_refused_with_its_file_and_the_cause(name, place, value, cause):
    run(1)
    runs_page([StoredRun(Path("out"))])
    edit(name, place, value)
    with pytest.raises(InputError, match=f"{Path(name).name}.*{cause}"):
        runs_page([StoredRun(Path("out"))])


def test_a_file_that_an_editor_saved_with_a_byte_order_mark_opens():
    run(1)
    header = Path("out/run.json")
    header.write_bytes(b"\xef\xbb\xbf" + header.read_bytes().replace(b"\n", b"\r\n"))
    assert "Resuming: 1 of 2" in run(2).output


def test_a_line_that_stands_twice_counts_once():
    run(3)
    lines = Path("out/problems.jsonl").read_text().splitlines(keepends=True)
    Path("out/problems.jsonl").write_text("".join([*lines, lines[0]]))
    run(5)
    summary = json.loads(Path("out/summary.json").read_text())
    assert (summary["n"], summary["complete"]) == (5, True)


def test_what_a_killed_process_half_wrote_is_removed():
    run(1)
    left = [Path("out/.run.json.1.partial"), Path("out/trees/.00001.json.1.partial")]
    left.append(Path(f".report.html.{DEAD_PROCESS}.partial"))
    kept = [Path(".report.html.1.partial"), Path(".notes.partial")]
    for path in left + kept:
        path.touch()
    run(2)
    require_writable(Path("report.html"))
    assert [path for path in left + kept if path.exists()] == kept


def test_a_run_that_stored_a_bare_letter_resumes():
    data = ["--data", str(DATA / "problem_files" / "choice_answer.jsonl")]
    run(1, *data)
    records = Path("out/problems.jsonl")
    assert '"(C) 59"' in records.read_text()
    records.write_text(records.read_text().replace('"(C) 59"', '"59"'))
    assert "Resuming: 1 of 2" in run(2, *data).output
