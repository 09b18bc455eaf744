"""From a row of logits to a token, without sorting or exponentiating the whole vocabulary."""

from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcts_cpu.core.requests import Sampling

Logits = NDArray[np.float32]

_COLUMNS = 1024


class Candidates(NamedTuple):
    """The likeliest next tokens, best first."""

    tokens: NDArray[np.int32]
    logprobs: Logits
    """Normalised over these tokens alone."""


def top_candidates(logits: Logits, k: int) -> Candidates:
    contenders = _contenders(logits, k)
    tokens = contenders[np.argsort(-logits[contenders], kind="stable")[:k]]
    return Candidates(tokens.astype(np.int32), log_softmax(logits[tokens]))


def _contenders(logits: Logits, k: int) -> NDArray[np.intp]:
    """A few more than k tokens, among which are the best k."""
    whole = len(logits) - len(logits) % _COLUMNS
    if k > _COLUMNS or not whole:
        return np.arange(len(logits))
    # At least k logits reach the k-th largest of the columns' maxima.
    maxima = logits[:whole].reshape(-1, _COLUMNS).max(axis=0)
    return np.flatnonzero(logits >= np.partition(maxima, -k)[-k])


def log_softmax(logits: Logits) -> Logits:
    shifted = logits - logits.max()
    return shifted - np.log(np.exp(shifted).sum())


def pick(logprobs: Logits, sampling: Sampling, random: Random) -> int:
    """Choose a rank from log-probabilities that are sorted best first."""
    if sampling.temperature == 0:
        return 0
    shifted = (logprobs[: sampling.top_k] - logprobs[0]).astype(np.float64)
    cumulative = np.exp(shifted / sampling.temperature).cumsum()
    nucleus_end = cumulative.searchsorted(sampling.top_p * cumulative[-1])
    return int(cumulative.searchsorted(random.random() * cumulative[nucleus_end]))
