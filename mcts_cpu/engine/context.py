"""llama.cpp's context: the KV pool and the decode call."""

import time
from collections.abc import Sequence

import llama_cpp
import numpy as np

from mcts_cpu.engine.log import call_aside, last_error
from mcts_cpu.engine.model import Model
from mcts_cpu.engine.options import EngineOptions
from mcts_cpu.engine.sampling import Logits
from mcts_cpu.engine.scheduler import SEQUENCES, Slot
from mcts_cpu.engine.threads import Threads
from mcts_cpu.errors import InputError
from mcts_cpu.kernels.library import running_on

MAX_BATCH = SEQUENCES
"""A batch may hold a token of each."""


class Context:
    def __init__(self, model: Model, options: EngineOptions) -> None:
        """`options` must be resolved."""
        assert options.cache_tokens and options.threads
        params = llama_cpp.llama_context_default_params()
        # llama.cpp clamps the batch to the pool, and aborts if it is below the sequences.
        params.n_ctx = max(options.cache_tokens, MAX_BATCH)
        params.n_batch = params.n_ubatch = MAX_BATCH
        params.n_seq_max = SEQUENCES
        params.n_threads = params.n_threads_batch = options.threads
        params.kv_unified = True
        params.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_ENABLED
        params.type_k = params.type_v = getattr(
            llama_cpp, f"GGML_TYPE_{options.cache_type.upper()}"
        )
        params.op_offload = options.gpu_layers != 0
        # Not abandoned, since the model is freed as soon as this fails.
        handle = call_aside(llama_cpp.llama_init_from_model, model.handle, params, abandon=False)
        if not handle:
            raise InputError(f"the model's cache cannot be set up: {last_error()}")
        self.handle = handle
        self._memory = llama_cpp.llama_get_memory(handle)
        self._batch = llama_cpp.llama_batch_init(MAX_BATCH, 0, 1)
        self._vocabulary_size = model.vocabulary.size
        self._path = model.kernels.path
        self._threads = Threads(options.threads)
        self._has_output = False
        self.decode_seconds = 0.0

    def decode(self, slots: Sequence[Slot]) -> Sequence[Logits]:
        assert 0 < len(slots) <= MAX_BATCH, "the batch's arrays have no bounds checks"
        batch = self._batch
        batch.n_tokens = len(slots)
        for index, slot in enumerate(slots):
            batch.token[index] = slot.token
            batch.pos[index] = slot.position
            batch.n_seq_id[index] = 1
            batch.seq_id[index][0] = slot.sequence
            batch.logits[index] = slot.wants_logits
        if (threads := self._threads.count()) != llama_cpp.llama_n_threads(self.handle):
            call_aside(llama_cpp.llama_set_n_threads, self.handle, threads, threads, abandon=False)
        started = time.perf_counter()
        with running_on(self._path):
            status = llama_cpp.llama_decode(self.handle, batch)
            llama_cpp.llama_synchronize(self.handle)
        self.decode_seconds += time.perf_counter() - started
        if status:
            raise RuntimeError(f"llama_decode returned {status}: {last_error()}")
        rows = sum(slot.wants_logits for slot in slots)
        if not rows:
            return []
        pointer = llama_cpp.llama_get_logits(self.handle)
        logits = np.ctypeslib.as_array(pointer, (rows, self._vocabulary_size))
        # Damage in the output layer spoils a column of every row, and any other a whole row.
        if not np.isfinite(logits[:, 0].sum() if self._has_output else logits.max()):
            raise InputError(
                "the model's output is not a number, so its weights are damaged; "
                "delete the file and download it again"
            )
        self._has_output = True
        return list(logits)

    def share(self, source: int, target: int, length: int) -> None:
        llama_cpp.llama_memory_seq_cp(self._memory, source, target, 0, length)

    def truncate(self, sequence: int, length: int) -> None:
        llama_cpp.llama_memory_seq_rm(self._memory, sequence, length, -1)

    def clear(self) -> None:
        llama_cpp.llama_memory_clear(self._memory, False)

    def close(self) -> None:
        llama_cpp.llama_batch_free(self._batch)
        llama_cpp.llama_free(self.handle)
