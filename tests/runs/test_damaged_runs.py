"""Run folders that were edited, merged or left by a kill."""

import copy
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from paths import DATA

from mcts_cpu.cli.commands.run import command
from mcts_cpu.errors import InputError
from mcts_cpu.files import require_writable
from mcts_cpu.report.page import runs_page
from mcts_cpu.runs.export import training_rows
from mcts_cpu.runs.stored_run import StoredRun

WRONG_VALUES = [None, -1, 10**30, 0.5, "x", [[]], {"a": 1}]
DEAD_PROCESS = 999_999_999


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(n, *more):
    arguments = ["--model", "stub", "--data", "sample", "--iterations", "2", "--out", "out"]
    return CliRunner().invoke(command, [*arguments, "--n", str(n), *more], catch_exceptions=False)


def mutations(value):
    """Each field and first item, at any depth, left out or given a value of another shape."""
    for key in list(value) if isinstance(value, dict) else {0, len(value) - 1} if value else ():
        inner = mutations(value[key]) if isinstance(value[key], dict | list) else ()
        for other in [*WRONG_VALUES, *inner, ...]:
            changed = copy.copy(value)
            changed[key] = other
            if other is ...:
                del changed[key]
            yield changed


def read_everything():
    stored = StoredRun(Path("out"))
    runs_page([stored])
    training_rows(stored, "steps")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["run.json", "problems.jsonl", "trees/00000.json"])
def test_json_of_the_wrong_shape_is_refused_or_does_no_harm(name, monkeypatch):
    run(1, "--iterations", "30")
    read_everything()
    shutil.copytree("out", "whole")
    refusals = 0
    for changed in mutations(json.loads(Path("out", name).read_text())):
        shutil.copytree("whole", "out", dirs_exist_ok=True)
        Path("out", name).write_text(json.dumps(changed) + "\n")
        for use in (read_everything, lambda: run(1, "--iterations", "30")):
            try:
                use()
            except InputError:
                refusals += 1
    assert refusals > 50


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
