"""The kernels inside llama.cpp, and what happens where they cannot run."""

import csv
import json
import shutil
import subprocess
import sys
from contextlib import closing

import llama_cpp
import numpy as np
import pytest
from click.testing import CliRunner
from paths import DATA
from random_models import write_tiny_qwen2

from mcts_cpu import Solver
from mcts_cpu.cli.main import group
from mcts_cpu.engine.context import Context
from mcts_cpu.engine.model import Model
from mcts_cpu.engine.options import EngineOptions
from mcts_cpu.engine.sampling import log_softmax
from mcts_cpu.engine.scheduler import Slot
from mcts_cpu.kernels import library, sources
from mcts_cpu.kernels.library import STOCK, Kernels
from mcts_cpu.models import resolve_model

TEXTS = [case["text"] for case in json.loads((DATA / "smollm2_reference.json").read_text("utf-8"))]


def requantized(source, target, kind):
    params = llama_cpp.llama_model_quantize_default_params()
    params.ftype, params.allow_requantize = kind, True
    assert not llama_cpp.llama_model_quantize(bytes(source), bytes(target), params)
    return target


def logprobs(file, kernels, cache_type="f16"):
    """Of every token after each of a prompt, and after each of several sequences that share it."""
    options = EngineOptions(threads=2, ctx=512, cache_tokens=512, cache_type=cache_type)
    with closing(Model(file, 0, kernels)) as model, closing(Context(model, options)) as context:
        tokens = model.vocabulary.encode(" ".join(TEXTS))[:80]
        prompt, rest = tokens[:50], tokens[50:]
        slots = [Slot(token, at, 0, True) for at, token in enumerate(prompt)]
        rows = list(map(log_softmax, context.decode(slots)))
        for sequence in range(1, 5):
            context.share(0, sequence, len(prompt))
        for step in range(6):
            slots = [Slot(rest[step + 6 * n], len(prompt) + step, n, True) for n in range(5)]
            rows += map(log_softmax, context.decode(slots))
        return np.array(rows)


@pytest.fixture(scope="module")
def k_quant_model(tmp_path_factory):
    """K-quants need widths that are multiples of 256, which the test model's mostly are not."""
    file = tmp_path_factory.mktemp("model") / "k.gguf"
    return write_tiny_qwen2(file, quant="Q4_K_M", layers=4, width=512, feed_forward=768, heads=4)


@pytest.fixture(scope="module", params=["Q8_0", "Q4_K_M", "random K-quants"])
def rivals(request, tmp_path_factory, k_quant_model):
    """A file, its log-probabilities by unquantized arithmetic, and those by the stock kernels."""
    folder, file = tmp_path_factory.mktemp("model"), k_quant_model
    if request.param != "random K-quants":
        file = resolve_model("smollm2-135m").path
    if request.param == "Q4_K_M":
        file = requantized(file, folder / "small.gguf", llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_M)
    plain = requantized(file, folder / "plain.gguf", llama_cpp.LLAMA_FTYPE_ALL_F32)
    yield file, logprobs(plain, STOCK), logprobs(file, STOCK)
    shutil.rmtree(folder)


@pytest.mark.slow
def test_logprobs_are_no_further_from_unquantized_arithmetic_than_stocks(path, rivals):
    file, exact, stock = rivals
    ours, theirs = (np.abs(each - exact).mean() for each in (logprobs(file, Kernels(path)), stock))
    assert ours < theirs < 0.5


def test_a_quantized_cache_works_beside_the_tuned_products(path, k_quant_model):
    tuned, stock = (logprobs(k_quant_model, each, "q8_0") for each in (Kernels(path), STOCK))
    assert 0 < np.abs(tuned - stock).mean() < 0.05


def test_stock_gives_the_bits_of_a_process_that_never_had_the_kernels(k_quant_model, tmp_path):
    program = (
        "import sys, llama_cpp, numpy; "
        "model = llama_cpp.Llama(sys.argv[1], logits_all=True, flash_attn=True, n_threads=1, "
        "n_threads_batch=1, verbose=False); "
        "model.eval(range(20)); numpy.save(sys.argv[2], model.scores[:20])"
    )
    with_kernels = (
        "import sys; from mcts_cpu import Solver; solver = Solver(sys.argv[1]); "
        "assert solver.engine.kernels != 'stock'; "
    )
    files = tmp_path / "alone.npy", tmp_path / "beside.npy"
    for code, file in zip((program, with_kernels + program), files, strict=True):
        subprocess.run([sys.executable, "-c", code, k_quant_model, file], check=True)
    assert np.array_equal(*map(np.load, files))


def test_a_run_says_which_kernels_ran_and_may_change_them(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ["run", "--model", str(tiny_model), "--data", "sample", "--iterations", "1"]
    words += ["--max-rollout-tokens", "4", "--out", "out", "--log", "log.csv"]
    tuned = f"tuned ({library.paths()[0]})"
    for more in (["--n", "1"], ["--n", "2", "--kernels", "stock"]):
        output = CliRunner().invoke(group, words + more, catch_exceptions=False).stdout
    assert f"{tuned} + stock" in output
    assert json.loads((tmp_path / "out/summary.json").read_text())["kernels"] == f"{tuned} + stock"
    rows = csv.DictReader((tmp_path / "log.csv").read_text().splitlines())
    assert [row["kernels"] for row in rows] == [tuned, f"{tuned} + stock"]


@pytest.fixture
def not_yet_loaded(monkeypatch):
    monkeypatch.setattr(library, "_plugged", library._plugged.__wrapped__)


@pytest.mark.parametrize(
    ("owner", "name", "value", "reason"),
    [
        (sources, "LIBRARY", "_never_built", "not compiled"),
        (sources, "LIBRARY", "random_weights", "do not load"),
        (sources, "digest", lambda: "edited", "other sources"),
        (llama_cpp, "__version__", "0.3.99", "not 0.3.99"),
        (library, "_processor_flags", lambda: {"avx", "f16c"}, "no AVX2"),
        (library, "_FUNCTIONS", ("ggml_hidden",), "hides its CPU back end"),
    ],
)
@pytest.mark.usefixtures("not_yet_loaded")
def test_without_the_kernels_one_line_says_why(tiny_model, monkeypatch, owner, name, value, reason):
    monkeypatch.setattr(owner, name, value)
    with pytest.warns(UserWarning, match=f"^the tuned kernels are off, .*slower.*{reason}.*$"):
        solver = Solver(tiny_model, iterations=1, max_rollout_tokens=4)
    with solver:
        assert (solver.engine.kernels, solver.solve("2 + 2?").iterations) == ("stock", 1)


@pytest.mark.filterwarnings("error")
def test_stock_is_no_fault_when_it_is_asked_for_or_on_arm(tiny_model, monkeypatch):
    with Solver(tiny_model, kernels="stock") as asked:
        assert asked.engine.kernels == "stock"
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    assert library.tuned_kernels() == STOCK
