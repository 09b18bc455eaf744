"""Qwen2 models of any shape with random weights."""

import itertools
import math
import tempfile
import zlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gguf import TokenType

from mcts_cpu.models.architecture import Shape
from mcts_cpu.models.convert import quantize_f16
from mcts_cpu.models.gguf_file import Tensor, write_f16
from mcts_cpu.models.quants import parse_quant

CONTROL_TOKENS = ("<|endoftext|>", "<|im_start|>", "<|im_end|>")
CHATML = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message['role'] + '\\n' + message['content'] + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)


def write_random_qwen2(
    path: Path,
    shape: Shape,
    *,
    quant: str = "F16",
    seed: int = 0,
    metadata: Mapping[str, Any] | None = None,
) -> Path:
    """Write a model with a ChatML template. `metadata` overrides GGUF keys; None removes one."""
    quant = parse_quant(quant)
    sizes = {f"{name}.weight": size for name, size in shape.weights().items()}
    for name, size in shape.weights().items():
        if name.endswith(("attn_q", "attn_k", "attn_v")):
            sizes[f"{name}.bias"] = size[:1]
    fields = {
        "general.name": path.stem,
        **shape.metadata(),
        "{arch}.attention.layer_norm_rms_epsilon": 1e-6,
        "{arch}.rope.freq_base": 10_000.0,
        **chatml_vocabulary(shape.vocabulary),
        **(metadata or {}),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        made = Path(scratch) / "F16"
        write_f16(made, "qwen2", fields, random_tensors(sizes, seed))
        if quant != "F16":
            made = quantize_f16(made, made.with_name(quant), quant)
        return made.replace(path)


def random_tensors(sizes: Mapping[str, tuple[int, ...]], seed: int) -> list[Tensor]:
    return [Tensor(name, size, partial(_values, name, size, seed)) for name, size in sizes.items()]


def _values(name: str, size: tuple[int, ...], seed: int) -> np.ndarray:
    """Scaled so that activations and logits have a spread of about one at any width."""
    if name.endswith("norm.weight"):
        return np.ones(size, np.float32)
    # Picking among 256 levels is several times faster than drawing floats and narrowing them.
    bound = math.sqrt(3 / size[-1])
    levels = np.linspace(-bound, bound, 256).astype(np.float16)
    generator = np.random.default_rng([seed, zlib.crc32(name.encode())])
    return levels[generator.integers(256, size=size, dtype=np.uint8)]


def byte_symbols() -> list[str]:
    """How byte-level BPE spells each byte: visible ones as themselves, the rest from U+0100 on."""
    spare = itertools.count(256)
    visible = (chr(byte).isprintable() and byte != 32 for byte in range(256))
    return [chr(byte if shown else next(spare)) for byte, shown in enumerate(visible)]


def chatml_vocabulary(size: int) -> dict[str, Any]:
    """Token n is byte n up to 255; then a blank line, runs of letters, and the control tokens."""
    symbols = byte_symbols()
    count = size - len(symbols) - len(CONTROL_TOKENS)
    if count < 1:
        raise ValueError(f"a vocabulary needs at least {size - count + 1} tokens")
    letters = "etaoinshrdlcumwfgypbvkjxqz"
    runs = (
        "".join(run)
        for length in itertools.count(1)
        for run in itertools.product(symbols[ord(" ")] + letters, *[letters] * length)
    )
    merged = [symbols[ord("\n")] * 2, *itertools.islice(runs, count - 1)]
    tokens = [*symbols, *merged, *CONTROL_TOKENS]
    kinds = [TokenType.CONTROL if token in CONTROL_TOKENS else TokenType.NORMAL for token in tokens]
    return {
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "qwen2",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": [int(kind) for kind in kinds],
        "tokenizer.ggml.merges": [f"{token[:-1]} {token[-1]}" for token in merged],
        "tokenizer.ggml.bos_token_id": tokens.index("<|endoftext|>"),
        "tokenizer.ggml.eos_token_id": tokens.index("<|im_end|>"),
        "tokenizer.ggml.add_bos_token": False,
        "tokenizer.chat_template": CHATML,
    }
