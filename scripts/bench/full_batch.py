"""The limit at real lengths: the bare library, with full batches and an unfragmented cache."""

import ctypes
import time
from contextlib import closing
from dataclasses import replace

import llama_cpp

from mcts_cpu.engine.context import MAX_BATCH, Context
from mcts_cpu.engine.model import Model
from mcts_cpu.engine.scheduler import Slot

from .workloads import Workload

_SIZES = (16, 32)
_STEPS = 12
_TOKEN = 100


def rates(workload: Workload, depth: int) -> dict[int, float]:
    """Tokens a second for each size of batch, when every sequence has `depth` tokens of its own."""
    options = replace(workload.settings.engine, ctx=depth, cache_tokens=max(_SIZES) * (depth + 64))
    with (
        closing(Model(workload.model.path, options.gpu_layers)) as model,
        closing(Context(model, options)) as context,
    ):
        prompt = [Slot(_TOKEN + at % 100, at, 0, False) for at in range(depth)]
        for start in range(0, depth, MAX_BATCH):
            context.decode(prompt[start : start + MAX_BATCH])
        # Saving and restoring a sequence copies its cells, where a fork would share them.
        length = llama_cpp.llama_state_seq_get_size(context.handle, 0)
        saved = (ctypes.c_uint8 * length)()
        llama_cpp.llama_state_seq_get_data(context.handle, saved, length, 0)
        found = {}
        for size in _SIZES:
            context.clear()
            for sequence in range(size):
                assert llama_cpp.llama_state_seq_set_data(context.handle, saved, length, sequence)
            started = time.perf_counter()
            for step in range(_STEPS):
                context.decode([Slot(_TOKEN + n, depth + step, n, True) for n in range(size)])
            found[size] = size * _STEPS / (time.perf_counter() - started)
        return found
