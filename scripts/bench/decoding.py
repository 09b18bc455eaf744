"""Tokens a second in bare decode calls: tuned kernels against stock, and beside other work."""

import ctypes
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import cycle, islice
from statistics import median
from typing import NamedTuple

import llama_cpp

from mcts_cpu.engine.context import Context
from mcts_cpu.engine.model import Model
from mcts_cpu.engine.scheduler import Slot
from mcts_cpu.errors import InputError
from mcts_cpu.kernels.library import STOCK, Kernels, tuned_kernels

from .workload import Workload

DEPTH, THINKING_DEPTH = 448, 3000
SIZES = (1, 4, 8, 16, 32)
_CHUNK = 64
_ROUNDS = 7
_BUSY_SECONDS = 10


class Batch(NamedTuple):
    size: int
    depth: int
    is_shared: bool = True
    """Whether its sequences are branches of one path, or have cells of their own."""

    def __str__(self) -> str:
        cells = "" if self.size == 1 else ", shared" if self.is_shared else ", separate"
        return f"Batch of {self.size}, {self.depth:,} deep{cells}"


class Decoder:
    """A context whose cache is filled with the text of the problems."""

    def __init__(self, context: Context, text: Sequence[int]) -> None:
        self._context, self._text = context, text

    def read(self, start: int, end: int) -> float:
        """Seconds for a part of the prompt."""
        tokens = enumerate(islice(cycle(self._text), start, end), start)
        return self._timed([Slot(token, at, 0, at == end - 1) for at, token in tokens])

    def saved(self) -> bytes:
        size = llama_cpp.llama_state_seq_get_size(self._context.handle, 0)
        llama_cpp.llama_state_seq_get_data(
            self._context.handle, state := (ctypes.c_uint8 * size)(), size, 0
        )
        return bytes(state)

    def restore(self, saved: bytes, batch: Batch) -> None:
        state = (ctypes.c_uint8 * len(saved)).from_buffer_copy(saved)
        self._context.clear()
        for sequence in range(batch.size):
            if sequence and batch.is_shared:
                self._context.share(0, sequence, batch.depth)
            else:
                llama_cpp.llama_state_seq_set_data(
                    self._context.handle, state, len(saved), sequence
                )

    def rate(self, batch: Batch) -> float:
        """Of one step, which is then taken back."""
        tokens = enumerate(islice(cycle(self._text), batch.size))
        seconds = self._timed([Slot(token, batch.depth, n, True) for n, token in tokens])
        for sequence in range(batch.size):
            self._context.truncate(sequence, batch.depth)
        return batch.size / seconds

    def _timed(self, slots: Sequence[Slot]) -> float:
        started = time.perf_counter()
        self._context.decode(slots)
        return time.perf_counter() - started


def against_stock(workload: Workload) -> dict[str, list[float]]:
    """For each kind of call, the stock rate and the tuned. They take turns, call by call."""
    if not (kernels := tuned_kernels()).path:
        raise InputError(kernels.warning or "there are no tuned kernels for this processor")
    shallow = [Batch(size, DEPTH) for size in SIZES]
    shallow += [Batch(size, DEPTH, False) for size in SIZES[1:]]
    deep = [Batch(size, THINKING_DEPTH) for size in (1, 4, 16)] + [Batch(4, THINKING_DEPTH, False)]
    with _decoder(workload, STOCK, DEPTH) as stock, _decoder(workload, kernels, DEPTH) as tuned:
        both = stock, tuned
        seconds = [[each.read(*part) for each in both] for part in _chunks(0, DEPTH)]
        rates = {f"Prompt of {DEPTH}": [DEPTH / sum(each) for each in zip(*seconds, strict=True)]}
        near = tuned.saved()
        for part in _chunks(DEPTH, THINKING_DEPTH):
            tuned.read(*part)
        for batches, saved in (shallow, near), (deep, tuned.saved()):
            rates |= {str(batch): _in_turns(both, saved, batch) for batch in batches}
    return rates


def best_full_batch(workload: Workload, depth: int) -> float:
    """The limit for a run, whose sequences share little."""
    with _decoder(workload, _kernels(workload), depth) as decoder:
        saved = _filled(decoder, depth)
        return max(_in_turns([decoder], saved, Batch(size, depth, False))[0] for size in (16, 32))


def beside_a_busy_process(workload: Workload) -> dict[str, float]:
    """A full batch on a quiet machine, before and after, and beside one process that spins."""

    def rate(seconds: float) -> float:
        started, steps = time.perf_counter(), 0
        while not steps or time.perf_counter() - started < seconds:
            decoder.rate(batch)
            steps += 1
        return steps * batch.size / (time.perf_counter() - started)

    batch, quiet, busy = Batch(16, DEPTH, False), list[float](), list[float]()
    with _decoder(workload, _kernels(workload), DEPTH) as decoder:
        decoder.restore(_filled(decoder, DEPTH), batch)
        for is_busy in (False, True, False, True, False):
            with _spinning(is_busy):
                rate(_BUSY_SECONDS / 4)  # The threads take a second or two to adapt.
                (busy if is_busy else quiet).append(rate(_BUSY_SECONDS))
    return {"quiet": median(quiet), "busy": median(busy)}


def _kernels(workload: Workload) -> Kernels:
    return STOCK if workload.kernels == "stock" else tuned_kernels()


@contextmanager
def _decoder(workload: Workload, kernels: Kernels, depth: int) -> Iterator[Decoder]:
    cells = max(max(SIZES) * (depth + 1), 4 * (THINKING_DEPTH + 1))
    options = replace(workload.settings.engine, ctx=None, cache_tokens=cells)
    with (
        closing(Model(workload.model.path, options.gpu_layers, kernels)) as model,
        closing(Context(model, options)) as context,
    ):
        text = model.vocabulary.encode("\n\n".join(each.text for each in workload.questions))
        yield Decoder(context, text)


def _chunks(start: int, end: int) -> list[tuple[int, int]]:
    return [(at, min(at + _CHUNK, end)) for at in range(start, end, _CHUNK)]


def _filled(decoder: Decoder, depth: int) -> bytes:
    for part in _chunks(0, depth):
        decoder.read(*part)
    return decoder.saved()


def _in_turns(decoders: Sequence[Decoder], saved: bytes, batch: Batch) -> list[float]:
    for each in decoders:
        each.restore(saved, batch)
    rounds = [[each.rate(batch) for each in decoders] for _ in range(_ROUNDS)]
    return list(map(median, zip(*rounds, strict=True)))


@contextmanager
def _spinning(is_wanted: bool) -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", f"while {is_wanted}: pass"]) as process:
        try:
            yield
        finally:
            process.kill()
