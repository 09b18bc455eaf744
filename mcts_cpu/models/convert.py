"""Conversion of a checkpoint to GGUF, with one tensor in memory at a time."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from mcts_cpu.errors import InputError
from mcts_cpu.models.architecture import Architecture, read_architecture
from mcts_cpu.models.checkpoint import Weight, read_json, read_weights
from mcts_cpu.models.gguf_file import Tensor, write_f16
from mcts_cpu.models.quantize import quantize
from mcts_cpu.models.quants import BITS, default_quant
from mcts_cpu.models.store import note, require_room
from mcts_cpu.models.vocabulary import vocabulary_metadata


def convert(source: Path, out: Path, name: str, quant: str | None, *, consume: bool) -> Path:
    """Write `out/NAME-QUANT.gguf`. With `consume`, the safetensors go as soon as they are read."""
    with converting(name):
        architecture, vocabulary = describe(source)
        weights = read_weights(source)
        tensors = _tensors(architecture, weights)
    parameters = sum(math.prod(weight.shape) for weight in weights.values())
    require_room(out, 2 * parameters)
    note(f"Converting {name} to GGUF")
    f16 = out / f"{name}-F16.gguf"
    metadata = {"general.name": name, **architecture.metadata, **vocabulary}
    with converting(name):
        write_f16(f16, architecture.name, metadata, tensors)
    if consume:
        for file in {weight.file for weight in weights.values()}:
            file.unlink()
    quant = quant or default_quant(parameters)
    return f16 if quant == "F16" else quantize_f16(f16, out / f"{name}-{quant}.gguf", quant)


def describe(source: Path) -> tuple[Architecture, dict[str, Any]]:
    """The architecture and the vocabulary's metadata, neither of which needs the weights."""
    config = read_json(source / "config.json")
    architecture = read_architecture(config)
    return architecture, vocabulary_metadata(source, config, architecture.shape.vocabulary)


def quantize_f16(f16: Path, target: Path, quant: str) -> Path:
    require_room(target.parent, f16.stat().st_size * BITS[quant] / BITS["F16"])
    note(f"Quantising to {quant}")
    quantize(f16, target, quant)
    return target


@contextmanager
def converting(name: str) -> Iterator[None]:
    """Name the model in whatever is wrong with its files."""
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot convert {name}: {error}") from error
    except KeyError as error:
        raise InputError(f"cannot convert {name}: its JSON files lack {error}") from error
    except (TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(f"cannot convert {name}: a setting is malformed ({error})") from error


def _tensors(architecture: Architecture, weights: dict[str, Weight]) -> list[Tensor]:
    shape = architecture.shape
    expected = shape.weights()
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[architecture.name.upper()], shape.layers)
    tensors = []
    for weight in weights.values():
        stem, _, kind = weight.name.rpartition(".")
        if kind == "inv_freq" or (stem == "lm_head" and shape.tied_embeddings):
            continue
        name = names.get_name(stem) or ""
        if name not in expected or kind not in ("weight", "bias"):
            raise InputError(f"its tensor {weight.name} is not part of the architecture")
        size = expected[name] if kind == "weight" else expected[name][:1]
        if weight.shape != size:
            raise InputError(f"{weight.name} is {weight.shape}, but config.json implies {size}")
        rotated = architecture.rotates_neighbours and name.endswith(("attn_q", "attn_k"))
        load = partial(_load, weight, shape.head if rotated else None)
        tensors.append(Tensor(f"{name}.{kind}", size, load))
    if missing := {f"{name}.weight" for name in expected} - {tensor.name for tensor in tensors}:
        raise InputError(f"its weights lack {len(missing)} tensors, such as {min(missing)}")
    if (factors := architecture.rope_factors) is not None:
        tensors.append(Tensor("rope_freqs.weight", factors.shape, factors.copy))
    return tensors


def _load(weight: Weight, rotated_head: int | None) -> np.ndarray:
    values = weight.read()
    if rotated_head:
        halves = values.reshape(-1, 2, rotated_head // 2, *weight.shape[1:])
        values = halves.swapaxes(1, 2).reshape(weight.shape)
    with np.errstate(over="ignore"):
        values = values.astype(np.float32 if values.ndim == 1 else np.float16, copy=False)
    if not np.isfinite(values).all():
        raise InputError(f"{weight.name} holds values that are not finite in F16")
    return values
