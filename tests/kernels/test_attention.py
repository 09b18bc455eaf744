"""Attention against numpy."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from ggml_graphs import Graph

CATALOGUE_HEADS = [(16, 4, 128), (32, 8, 64), (12, 2, 128), (16, 8, 128), (32, 32, 64)]
CATALOGUE_HEADS += [(15, 5, 64), (9, 3, 64)]
"""Query heads, KV heads and their width."""


@dataclass
class Case:
    queries: np.ndarray
    """By token and head."""
    keys: np.ndarray
    """By cell and KV head."""
    values: np.ndarray
    biases: np.ndarray
    """By token and cell."""
    cap: float = 0.0

    @classmethod
    def seeded(cls, seed, heads, tokens, cells):
        """Tokens see a prefix that all share, one that a family shares, and cells of their own."""
        random, (count, kv_count, width) = np.random.default_rng(seed), heads
        owners, families = random.integers(-4, tokens, cells), random.integers(-3, -1, tokens)
        owners[random.random(cells) < 0.3] = owners[0] = -1
        visible = np.array([np.isin(owners, (-1, families[t], t)) for t in range(tokens)])
        keys, values = random.standard_normal((2, cells, kv_count, width)).astype(np.float16)
        queries = random.standard_normal((tokens, count, width), np.float32)
        return cls(queries, keys, values, np.where(visible, 0, -np.inf).astype(np.float16))

    @property
    def scale(self):
        return self.queries.shape[2] ** -0.5

    def reference(self):
        sharers = self.queries.shape[1] // self.keys.shape[1]
        keys, values = (each.astype(float).repeat(sharers, 1) for each in (self.keys, self.values))
        scores = np.einsum("thw,chw->thc", self.queries, keys) * self.scale + self.biases[:, None]
        weights = np.exp(scores - scores.max(axis=2, keepdims=True))
        return np.einsum("thc,chw->thw", weights / weights.sum(axis=2, keepdims=True), values)

    def computed(self, path, *, listed=False, threads=2):
        """With `listed`, each token is a sequence that comes with a list of its cells."""
        with Graph(path) as graph:
            arrays = self.queries[:, None] if listed else self.queries, self.keys, self.values
            inputs = [graph.heads_outside(graph.tensor(each)) for each in arrays]
            inputs += map(graph.tensor, self._lists() if listed else [self.biases])
            operation = "flash_attn_ext_rows" if listed else "flash_attn_ext"
            node = graph.node(operation, *inputs, self.scale, 0.0, self.cap)
            return graph.compute(node, threads).reshape(self.queries.shape)

    def _lists(self):
        cells = np.argsort(-self.biases, axis=1)
        biases = np.take_along_axis(self.biases, cells, axis=1)
        return biases[:, None, None], np.where(np.isfinite(biases), cells, -1).astype(np.int32)


each_form = pytest.mark.parametrize("listed", [False, True], ids=["masked", "listed"])


def assert_right(case, path, listed, within=1e-5):
    """ggml's own kernel rounds to 16 bits, and could not pass this."""
    np.testing.assert_allclose(case.computed(path, listed=listed), case.reference(), atol=within)


@each_form
@pytest.mark.parametrize("heads", CATALOGUE_HEADS, ids=str)
def test_the_catalogues_heads(path, heads, listed):
    for tokens, cells in [(1, 1), (1, 256), (5, 65), (33, 300)]:
        assert_right(Case.seeded(tokens, heads, tokens, cells), path, listed)


@each_form
@pytest.mark.parametrize("seed", range(20))
def test_seeded_shapes(path, seed, listed):
    random = np.random.default_rng(seed)
    sharers, kv_heads, width, tokens, cells = map(int, random.integers(1, [10, 4, 5, 70, 600]))
    case = Case.seeded(seed, (sharers * kv_heads, kv_heads, 32 * width), tokens, cells)
    assert_right(case, path, listed)


def test_a_prompt_whose_tokens_see_what_came_before(path):
    case = Case.seeded(0, (8, 2, 64), 100, 256)
    biases = np.triu(np.full((100, 256), -np.inf, np.float16), k=91)
    assert_right(replace(case, biases=biases), path, listed=False)


@each_form
@pytest.mark.parametrize("size", [0, 1e-20, 100, 1e6])
def test_extreme_scores_and_values(path, size, listed):
    case = Case.seeded(1, (4, 1, 64), 6, 200)
    values = np.sign(case.values) * np.finfo(np.float16).max
    case = replace(case, queries=case.queries * np.float32(size), values=values)
    assert_right(case, path, listed, within=10)


@each_form
def test_what_is_no_number_reaches_only_the_tokens_that_see_it(path, listed):
    case = Case.seeded(2, (4, 2, 64), 8, 200)
    expected, is_seen = case.reference(), np.isfinite(case.biases)
    own_cell = np.flatnonzero(is_seen[3] & (is_seen.sum(axis=0) == 1))[0]
    for cache in (case.keys, case.values):
        cache[own_cell] = cache[~is_seen.any(axis=0)] = np.nan
    expected[3] = np.nan
    np.testing.assert_allclose(case.computed(path, listed=listed), expected, atol=1e-5)


@each_form
def test_no_bit_depends_on_the_threads(path, listed):
    case = Case.seeded(3, (16, 4, 128), 40, 500)
    one, *others = (case.computed(path, listed=listed, threads=n) for n in (1, 2, 5))
    assert all(np.array_equal(one, each) for each in others)


def test_what_the_kernel_does_not_cover_is_left_to_ggml(path):
    plain = Case.seeded(4, (4, 2, 64), 3, 100)
    for case in [
        replace(plain, cap=2.0),
        replace(plain, biases=plain.biases - np.linspace(0, 3, 100, dtype=np.float16)),
        replace(plain, keys=plain.keys.astype(np.float32), values=plain.values.astype(np.float32)),
        Case.seeded(4, (4, 2, 80), 3, 100),
    ]:
        assert np.array_equal(case.computed(path), case.computed(None))
    assert not np.array_equal(plain.computed(path), plain.computed(None))
