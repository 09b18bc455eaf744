"""The matrix products against numpy, on weights that the gguf package dequantizes."""

import numpy as np
import pytest
from ggml_graphs import Graph
from gguf import GGML_QUANT_SIZES, GGMLQuantizationType, dequantize

from mcts_cpu.kernels.library import paths

Q4_K, Q6_K, Q8_0 = KINDS = [GGMLQuantizationType[name] for name in ("Q4_K", "Q6_K", "Q8_0")]
STEPS = {Q4_K: slice(0, 4), Q6_K: slice(208, 210), Q8_0: slice(0, 2)}
"""The bytes of a block that are floats."""
ROUNDING = {Q4_K: (128, 127), Q6_K: (128, 127), Q8_0: (32, 32767)}
"""How many activations share a scale, and the integer that the largest of them becomes."""
CATALOGUE_COLUMNS = [576, 960, 1536, 2048, 2560, 6144, 8192, 8960, 11008]

each_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)


def blocks_of(kind, rows, columns, random, fill=None):
    """Any bytes are a valid block, as long as its steps are numbers."""
    width, size = GGML_QUANT_SIZES[kind]
    blocks = random.integers(256, size=(rows, columns // width, size), dtype=np.uint8)
    if fill is not None:
        blocks[:] = fill
    steps = blocks[..., STEPS[kind]].view(np.float16)
    steps[:] = random.normal(0, 0.01, steps.shape)
    return blocks.reshape(rows, -1)


def multiply(path, kind, blocks, inputs, threads=2):
    with Graph(path) as graph:
        node = graph.node("mul_mat", graph.weights(blocks, kind), graph.tensor(inputs))
        return graph.compute(node, threads).reshape(*inputs.shape[:-1], len(blocks))


def rounded(kind, inputs):
    count, limit = ROUNDING[kind]
    groups = inputs.reshape(-1, count)
    largest = np.maximum(np.abs(groups).max(axis=1, keepdims=True), np.float32(1e-30))
    whole = np.rint(groups * (np.float32(limit) / largest))
    return (whole * (largest.astype(float) / limit)).reshape(inputs.shape)


def assert_right(path, kind, blocks, inputs):
    """But for the rounding of the activations, only a float's last bits may differ."""
    weights, plain = dequantize(blocks, kind).astype(float), rounded(kind, inputs)
    error = np.abs(multiply(path, kind, blocks, inputs) - plain @ weights.T)
    scale = np.abs(plain).sum(axis=-1, keepdims=True) * np.abs(weights).max(axis=1)
    assert (error <= 1e-6 * scale).all()


@each_kind
def test_every_size_of_batch(path, kind):
    random = np.random.default_rng(1)
    blocks = blocks_of(kind, 48, 512, random)
    for tokens in [*range(1, 35), 63, 64, 65, 128, 131, 256]:
        assert_right(path, kind, blocks, random.standard_normal((tokens, 512), np.float32))


@each_kind
@pytest.mark.parametrize("seed", range(20))
def test_seeded_shapes(path, kind, seed):
    random = np.random.default_rng(seed)
    columns = GGML_QUANT_SIZES[kind][0] * int(random.integers(1, 12))
    blocks = blocks_of(kind, int(random.integers(1, 200)), columns, random)
    shape = (*random.integers(1, 8, size=random.integers(1, 3)), columns)
    # Real activations have outliers.
    assert_right(path, kind, blocks, random.standard_t(2, shape).astype(np.float32))


@each_kind
def test_the_catalogues_widths(path, kind):
    random = np.random.default_rng(2)
    for columns in (each for each in CATALOGUE_COLUMNS if each % GGML_QUANT_SIZES[kind][0] == 0):
        inputs = random.standard_normal((9, columns), np.float32)
        assert_right(path, kind, blocks_of(kind, 35, columns, random), inputs)


@each_kind
@pytest.mark.parametrize("fill", [0x00, 0x7F, 0x80, 0xFF])
def test_extreme_values_overflow_no_sum(path, kind, fill):
    random = np.random.default_rng(3)
    signs = [1, -1, np.tile([1, -1], 256), np.tile([1, 1, -1, -1], 128), np.eye(512)[77], 0]
    inputs = [np.ones(512) * each * size for each in signs for size in (1, 1e-20, 1e20)]
    blocks = blocks_of(kind, 16, 512, random, fill)
    for batch in (slice(None), slice(1), slice(3, 4)):
        assert_right(path, kind, blocks, np.array(inputs[batch], np.float32))


@each_kind
@pytest.mark.parametrize("damage", [np.nan, np.inf, -np.inf])
def test_what_is_no_number_spoils_its_own_token_and_no_other(path, kind, damage):
    random = np.random.default_rng(4)
    inputs = random.standard_normal((6, 256), np.float32)
    inputs[4, 200] = damage
    is_finite = np.isfinite(multiply(path, kind, blocks_of(kind, 20, 256, random), inputs))
    assert is_finite.sum(axis=1).tolist() == [20, 20, 20, 20, 0, 20]


@each_kind
def test_no_bit_depends_on_the_path_the_threads_or_the_batch(path, kind):
    random = np.random.default_rng(5)
    blocks, inputs = blocks_of(kind, 150, 768, random), random.random((21, 768), np.float32)
    alone = [multiply(paths()[0], kind, blocks, token, threads=1) for token in inputs]
    for threads in (1, 2, 5):
        assert np.array_equal(multiply(path, kind, blocks, inputs, threads), alone)


@each_kind
def test_packed_embeddings_read_back_as_they_were(path, kind):
    blocks = blocks_of(kind, 37, 512, np.random.default_rng(6))
    tokens = np.array([36, 0, 15, 16, 16, 5], np.int32)
    with Graph(path) as graph:
        table = graph.weights(blocks, kind, "token_embd.weight")
        rows = graph.compute(graph.node("get_rows", table, graph.tensor(tokens)), threads=2)
    assert np.array_equal(rows.reshape(6, 512), dequantize(blocks, kind)[tokens])
