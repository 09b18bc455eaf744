"""A run and a sweep go on with the model that they began with, whatever is on disk by then."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from random_models import write_tiny_qwen2

from mcts_cpu.cli.main import group
from mcts_cpu.engine.engine import Engine
from mcts_cpu.errors import InputError
from mcts_cpu.runs.sweep import plots

pytestmark = pytest.mark.slow

TINY = "--data sample --iterations 1 --max-rollout-tokens 4 --threads 1 --routes prose --out out"


@pytest.fixture(autouse=True)
def loaded(tmp_path, monkeypatch):
    """The name of each file loaded, in an empty folder and with no hub."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MCTS_CPU_MODELS", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(plots, "figures", lambda _rows: {})
    init, names = Engine.__init__, []

    def noted(engine, path, *options, **more):
        names.append(path.name)
        init(engine, path, *options, **more)

    monkeypatch.setattr(Engine, "__init__", noted)
    return names


def invoke(line):
    CliRunner().invoke(group, f"{line} {TINY}".split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("first", "later", "spec"),
    [
        ("granite-3.3-2b-Q4_K_M.gguf", "smollm3-3b-Q4_K_M.gguf", "auto"),
        ("smollm3-3b-Q4_K_M.gguf", "qwen2.5-math-1.5b-Q4_K_M.gguf", "AUTO"),
        ("smollm3-3b-Q8_0.gguf", "smollm3-3b-Q4_K_M.gguf", "auto"),
        ("smollm3-3b-Q4_K_M.gguf", "SmolLM3-Q4_K_M.gguf", "smollm3-3b"),
    ],
)
def test_a_run_resumes_on_its_own_file(loaded, first, later, spec):
    for n, file in enumerate([first, later], 1):
        write_tiny_qwen2(Path(file), seed=n)
        invoke(f"run --model {spec} --n {n}")
    assert loaded == [first, first]
    assert json.loads(Path("out/summary.json").read_text())["n"] == 2


def test_a_cell_that_begins_on_a_resume_takes_the_sweeps_model(loaded):
    write_tiny_qwen2(Path("smollm3-3b-Q8_0.gguf"), seed=1)
    invoke("sweep --n 2 --grid c=1,2")
    write_tiny_qwen2(Path("qwen2.5-math-1.5b-Q4_K_M.gguf"), seed=2)
    invoke("sweep --n 2 --grid c=0.5,1,2")
    assert loaded == ["smollm3-3b-Q8_0.gguf"] * 2
    assert json.loads(Path("out/c=0.5/summary.json").read_text())["model"] == "smollm3-3b"


def test_a_run_whose_file_has_changed_is_refused():
    write_tiny_qwen2(Path("smollm3-3b-Q4_K_M.gguf"), seed=1)
    invoke("run --n 1")
    write_tiny_qwen2(Path("smollm3-3b-Q4_K_M.gguf"), seed=2)
    with pytest.raises(InputError, match="not the file that out was begun with"):
        invoke("run --n 2")
