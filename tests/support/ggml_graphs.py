"""Runs one ggml operation on numpy arrays, through the same doors as llama.cpp does."""

import ctypes
from contextlib import ExitStack
from ctypes import c_bool, c_char_p, c_float, c_int, c_int64, c_size_t, c_void_p

import llama_cpp
import numpy as np
from gguf import GGML_QUANT_SIZES, GGMLQuantizationType

from mcts_cpu.kernels.library import running_on

_TYPES = {"float32": "F32", "float16": "F16", "int32": "I32"}


class _Parameters(ctypes.Structure):
    _fields_ = [("bytes", c_size_t), ("memory", c_void_p), ("holds_no_data", c_bool)]


def call(name, *arguments, returns=c_void_p):
    """A bare integer is a pointer."""
    function = llama_cpp.llama_cpp._lib[f"ggml_{name}"]
    function.restype = returns
    return function(*(c_void_p(each) if type(each) is int else each for each in arguments))


class Graph(ExitStack):
    """`path` is an instruction set of the tuned kernels, or None for ggml's own."""

    def __init__(self, path):
        super().__init__()
        self.enter_context(running_on(path))
        self._context = self._new_context(256 << 20, holds_no_data=False)

    def tensor(self, array):
        """ggml counts the axes from the last."""
        array = np.ascontiguousarray(array)
        kind = GGMLQuantizationType[_TYPES[array.dtype.name]]
        tensor = self._new_tensor(self._context, kind, array.shape[::-1])
        ctypes.memmove(call("get_data", tensor), array.ctypes.data, array.nbytes)
        return tensor

    def weights(self, blocks, kind, name="weights"):
        """Rows of quantized blocks, in the buffer that a model's load would be offered first."""
        columns, size = GGML_QUANT_SIZES[kind]
        context = self._new_context(1 << 12, holds_no_data=True)
        tensor = self._new_tensor(context, kind, (blocks.shape[1] // size * columns, len(blocks)))
        call("set_name", tensor, name.encode())
        buffer = call("backend_alloc_ctx_tensors_from_buft", context, _first_buffer_type())
        self.callback(call, "backend_buffer_free", buffer)
        assert call("backend_buffer_name", buffer, returns=c_char_p) == b"CPU_TUNED"
        call("backend_tensor_set", tensor, blocks.ctypes.data, c_size_t(0), c_size_t(blocks.nbytes))
        return tensor

    def node(self, operation, *arguments):
        floats = (c_float(each) if type(each) is float else each for each in arguments)
        return call(operation, self._context, *floats)

    def heads_outside(self, tensor):
        """A view with the tokens and the heads swapped, which is how llama.cpp attends."""
        return self.node("permute", tensor, *map(c_int, (0, 2, 1, 3)))

    def compute(self, node, threads):
        graph = self.node("new_graph")
        call("build_forward_expand", graph, node)
        status = call("graph_compute_with_ctx", self._context, graph, c_int(threads), returns=c_int)
        assert status == 0
        size = call("nbytes", node, returns=c_size_t)
        return np.frombuffer(ctypes.string_at(call("get_data", node), size), np.float32)

    def _new_context(self, size, holds_no_data):
        context = call("init", _Parameters(size, None, holds_no_data))
        self.callback(call, "free", context)
        return context

    def _new_tensor(self, context, kind, lengths):
        axes = (c_int64 * len(lengths))(*lengths)
        return call("new_tensor", context, c_int(kind), c_int(len(lengths)), axes)


def _first_buffer_type():
    name = b"ggml_backend_dev_get_extra_bufts"
    address = call("backend_reg_get_proc_address", call("backend_cpu_reg"), name)
    return ctypes.CFUNCTYPE(ctypes.POINTER(c_void_p), c_void_p)(address)(None)[0]
