import hashlib
import os
import subprocess
import sys
import time

import llama_cpp
import numpy as np
import psutil
import pytest
import random_models
from paths import ROOT

from mcts_cpu.errors import InputError
from mcts_cpu.models import ModelFile, model_file, resolve_model, store
from mcts_cpu.models.gguf_check import require_gguf
from mcts_cpu.models.quantize import quantize
from mcts_cpu.models.quants import BITS, choose_file


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    monkeypatch.setenv("MCTS_CPU_MODELS", str(tmp_path / "models"))
    return random_models.write_tiny_qwen2(tmp_path / "tiny v1.5.gguf")


def start_children_with(code, folder, monkeypatch):
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(code, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)


def test_a_gguf_file_is_named_by_its_stem(tiny):
    assert resolve_model(str(tiny)) == ModelFile("tiny v1.5", tiny)


def test_a_file_cut_anywhere_is_refused(tiny):
    whole = tiny.read_bytes()
    for length in [4, 10, 24, 100, *range(1000, len(whole), 4999), len(whole) - 1]:
        tiny.write_bytes(whole[:length])
        with pytest.raises(InputError, match="is truncated"):
            resolve_model(str(tiny))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html>", "not a GGUF model"),
        (b"GGUF" + b"\xff" * 200, "damaged"),
        (b"GGUF\x03" + bytes(200), "no tensors"),
    ],
)
def test_a_file_that_is_no_model_is_refused(tiny, content, cause):
    tiny.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        resolve_model(str(tiny))


@pytest.mark.parametrize(
    ("spec", "quant", "cause"),
    [
        ("models/absent.gguf", None, "absent.gguf does not exist"),
        ("smollm", None, "no model 'smollm': give .*smollm2-135m"),
        ("", None, "no model ''"),
        (".", None, "has no .safetensors file"),
        ("owner/repo:../outside.gguf", None, "comes a .gguf file"),
        ("owner/repo:", None, "comes a .gguf file"),
        ("smollm2-135m", "Q9", "unknown quantisation 'Q9'"),
        ("tiny v1.5.gguf", "Q4_0", "does not apply"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(tiny, monkeypatch, spec, quant, cause):
    monkeypatch.chdir(tiny.parent)
    with pytest.raises(InputError, match=cause):
        resolve_model(spec, quant=quant)


def test_a_hash_is_computed_once_until_the_file_changes(tiny, monkeypatch):
    hashed, sha256_of = [], model_file.sha256_of
    monkeypatch.setattr(model_file, "sha256_of", lambda path: hashed.append(1) or sha256_of(path))
    for seed in (0, 1):
        random_models.write_tiny_qwen2(tiny, seed=seed)
        expected = hashlib.sha256(tiny.read_bytes()).hexdigest()
        assert [resolve_model(str(tiny)).sha256 for _ in range(2)] == [expected, expected]
    assert len(hashed) == 2


def test_models_go_to_the_checkout_or_else_the_users_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("MCTS_CPU_MODELS", raising=False)
    assert store.models_folder() == ROOT / "models"
    monkeypatch.setattr(store, "__file__", str(tmp_path / "mcts_cpu" / "models" / "store.py"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name, **_: tmp_path / "cache" / name)
    assert store.models_folder() == tmp_path / "cache" / "mcts_cpu" / "models"


@pytest.mark.parametrize(
    ("quant", "chosen"),
    [(None, "m.Q4_K_M.gguf"), ("F16", "m-fp16.gguf"), ("Q4_0", None), ("Q8_0", "q8_0.gguf")],
)
def test_a_type_is_told_from_its_lookalikes(quant, chosen):
    files = ["m-bf16.gguf", "m-fp16.gguf", "mmproj-f16.gguf", "m-Q4_0_4_4.gguf", "m.Q4_K_M.gguf"]
    assert choose_file([*files, "q8_0.gguf"], quant) == chosen


def test_llama_cpp_knows_every_type_on_offer():
    assert all(hasattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quant}") for quant in BITS)


def test_a_failed_quantisation_is_one_line_and_prints_nothing(tiny, capfd):
    tiny.write_bytes(tiny.read_bytes()[:-100])
    capfd.readouterr()
    with pytest.raises(InputError, match=r"^llama.cpp could not write out.gguf: \S.*$"):
        quantize(tiny, tiny.with_name("out.gguf"), "Q8_0")
    assert capfd.readouterr().err == ""


def test_a_quantisation_that_cannot_be_saved_names_the_disk(tiny, tmp_path, monkeypatch):
    pytest.importorskip("resource")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))"
    start_children_with(limit, tmp_path / "site", monkeypatch)
    with pytest.raises(InputError, match="disk is full or cannot be written"):
        quantize(tiny, tiny.with_name("out.gguf"), "Q8_0")
    assert sorted(tmp_path.iterdir()) == [tmp_path / "site", tiny]


def test_llama_cpp_is_given_an_ascii_name_to_write_to(tiny, tmp_path, monkeypatch):
    as_on_windows = (
        "import llama_cpp as l; real = l.llama_model_quantize\n"
        "l.llama_model_quantize = lambda i, o, p: real(i, o.decode('cp1252').encode(), p)"
    )
    start_children_with(as_on_windows, tmp_path / "site", monkeypatch)
    folder = tmp_path / "Zoë 模型"
    folder.mkdir()
    source, target = tiny.rename(folder / "é.gguf"), folder / "ü.gguf"
    quantize(source, target, "Q8_0")
    require_gguf(target)
    assert sorted(folder.iterdir()) == [source, target]


@pytest.mark.slow
def test_a_quantisation_ends_when_its_parent_is_killed(tiny, tmp_path, monkeypatch):
    started = tmp_path / "started"
    endless = (
        "import llama_cpp, os, time\n"
        f"llama_cpp.llama_model_quantize = lambda *_: (os.mkdir({str(started)!r}), time.sleep(60))"
    )
    start_children_with(endless, tmp_path / "site", monkeypatch)
    code = (
        "import pathlib, sys; from mcts_cpu.models.quantize import quantize\n"
        "quantize(*map(pathlib.Path, sys.argv[1:]), 'Q8_0')"
    )
    command = [sys.executable, "-c", code, tiny, tiny.with_name("out.gguf")]
    with subprocess.Popen(command, cwd=ROOT) as parent:
        while not started.exists() and parent.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(parent.pid).children()
        parent.kill()
    _, alive = psutil.wait_procs(children, timeout=5)
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


def test_a_random_model_gives_finite_logits_of_a_sane_spread(tmp_path):
    sizes = {"width": 256, "feed_forward": 512, "vocabulary": 2000}
    path = random_models.write_tiny_qwen2(tmp_path / "random.gguf", quant="q4_k_m", **sizes)
    model = llama_cpp.Llama(str(path), logits_all=True, n_threads_batch=1, verbose=False)
    tokens = model.tokenize("Zoë has 12 pens.".encode())
    model.eval(tokens)
    assert model.detokenize(tokens).decode() == "Zoë has 12 pens."
    assert 0.5 < np.std(model.scores[: len(tokens)]) < 2
    assert list(tmp_path.iterdir()) == [path]


def test_importing_the_package_loads_no_heavy_library():
    heavy = {"numpy", "gguf", "huggingface_hub", "llama_cpp", "rich"}
    code = "import sys, mcts_cpu.cli.commands.models, mcts_cpu.models\n"
    code += f"print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"
