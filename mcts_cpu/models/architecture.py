"""What config.json says about a model of the Llama family, in llama.cpp's terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mcts_cpu.errors import InputError

_CLASSES = {
    "LlamaForCausalLM": "llama",
    "GraniteForCausalLM": "granite",
    "SmolLM3ForCausalLM": "smollm3",
    "Qwen2ForCausalLM": "qwen2",
    "Qwen3ForCausalLM": "qwen3",
}
_GRANITE_SCALES = {
    "{arch}.attention.scale": "attention_multiplier",
    "{arch}.embedding_scale": "embedding_multiplier",
    "{arch}.residual_scale": "residual_multiplier",
    "{arch}.logit_scale": "logits_scaling",
}
_SMOLLM3_NO_ROPE_INTERVAL = 4
"""llama.cpp leaves the rope out of every fourth layer, whatever the file says."""


@dataclass(frozen=True, kw_only=True)
class Shape:
    """The sizes of a decoder."""

    layers: int
    width: int
    feed_forward: int
    heads: int
    kv_heads: int
    vocabulary: int
    context: int = 4096
    tied_embeddings: bool = True
    head_width: int | None = None
    """None means `width / heads`."""
    head_norms: bool = False
    """Whether each head's queries and keys are normalised, as in Qwen3."""

    @property
    def head(self) -> int:
        return self.head_width or self.width // self.heads

    def metadata(self) -> dict[str, Any]:
        return {
            "{arch}.block_count": self.layers,
            "{arch}.context_length": self.context,
            "{arch}.embedding_length": self.width,
            "{arch}.feed_forward_length": self.feed_forward,
            "{arch}.attention.head_count": self.heads,
            "{arch}.attention.head_count_kv": self.kv_heads,
            "{arch}.attention.key_length": self.head,
            "{arch}.attention.value_length": self.head,
            "{arch}.rope.dimension_count": self.head,
        }

    def weights(self) -> dict[str, tuple[int, ...]]:
        """The shape of each weight, by its GGUF name without `.weight`."""
        queries, keys = self.heads * self.head, self.kv_heads * self.head
        block = {
            "attn_norm": (self.width,),
            "attn_q": (queries, self.width),
            "attn_k": (keys, self.width),
            "attn_v": (keys, self.width),
            "attn_output": (self.width, queries),
            "ffn_norm": (self.width,),
            "ffn_gate": (self.feed_forward, self.width),
            "ffn_up": (self.feed_forward, self.width),
            "ffn_down": (self.width, self.feed_forward),
        }
        if self.head_norms:
            block |= {"attn_q_norm": (self.head,), "attn_k_norm": (self.head,)}
        return {
            "token_embd": (self.vocabulary, self.width),
            **{f"blk.{n}.{name}": size for n in range(self.layers) for name, size in block.items()},
            "output_norm": (self.width,),
            **({} if self.tied_embeddings else {"output": (self.vocabulary, self.width)}),
        }


@dataclass(frozen=True)
class Architecture:
    name: str
    shape: Shape
    metadata: dict[str, Any]
    rope_factors: np.ndarray | None
    """What each rotary frequency is divided by, for Llama 3's scaling."""

    @property
    def rotates_neighbours(self) -> bool:
        """Whether llama.cpp's rope pairs neighbouring rows, where transformers pairs halves."""
        return not self.name.startswith("qwen")


def read_architecture(config: dict[str, Any]) -> Architecture:
    name = _supported_name(config)
    heads = int(_positive(config, "num_attention_heads"))
    shape = Shape(
        layers=int(_positive(config, "num_hidden_layers")),
        width=int(_positive(config, "hidden_size")),
        feed_forward=int(_positive(config, "intermediate_size")),
        heads=heads,
        kv_heads=int(_positive(config, "num_key_value_heads", heads)),
        vocabulary=int(_positive(config, "vocab_size")),
        context=int(_positive(config, "max_position_embeddings", 2048)),
        tied_embeddings=bool(config.get("tie_word_embeddings")),
        head_width=config.get("head_dim"),
        head_norms=name == "qwen3",
    )
    if name == "smollm3":
        _require_usual_rope_layers(config, shape.layers)
    # transformers 5 writes `rope_parameters`; earlier versions `rope_theta` and `rope_scaling`.
    rope = {
        "rope_theta": config.get("rope_theta", 10_000),
        "original_max_position_embeddings": shape.context,
        **(config.get("rope_parameters") or config.get("rope_scaling") or {}),
    }
    scaling = rope.get("rope_type") or rope.get("type") or "default"
    is_llama3 = scaling == "llama3" and name == "llama"
    metadata = {
        **shape.metadata(),
        "{arch}.attention.layer_norm_rms_epsilon": _positive(config, "rms_norm_eps", 1e-6),
        "{arch}.rope.freq_base": _positive(rope, "rope_theta"),
        **({} if scaling == "default" or is_llama3 else _scaling_metadata(scaling, rope)),
    }
    if name == "granite":
        metadata |= {key: _positive(config, field, 1) for key, field in _GRANITE_SCALES.items()}
    return Architecture(name, shape, metadata, _llama3_factors(rope, shape) if is_llama3 else None)


def _positive(settings: dict[str, Any], key: str, default: float | None = None) -> float:
    value = default if settings.get(key) is None else settings[key]
    if not isinstance(value, int | float) or not 0 < value < 2**32:
        raise InputError(f"{key} in config.json is {value!r}, not a positive number")
    return float(value)


def _supported_name(config: dict[str, Any]) -> str:
    found = (config.get("architectures") or [config.get("model_type", "not named")])[0]
    name = _CLASSES.get(found, found)
    if name not in _CLASSES.values():
        raise InputError(
            f"its architecture is {found}, and only {', '.join(_CLASSES)} can be converted; "
            "use a GGUF of this model"
        )
    for setting in ("quantization_config", "use_sliding_window", "rope_interleaved"):
        if config.get(setting):
            raise InputError(f"its config.json sets {setting}, which cannot be converted")
    if config.get("hidden_act", "silu") != "silu":
        raise InputError(f"its activation is {config['hidden_act']}; only silu can be converted")
    return name


def _require_usual_rope_layers(config: dict[str, Any], layers: int) -> None:
    def with_rope(interval: int) -> list[int]:
        return [int((layer + 1) % interval != 0) for layer in range(layers)]

    interval = config.get("no_rope_layer_interval", _SMOLLM3_NO_ROPE_INTERVAL)
    found = config.get("no_rope_layers") or with_rope(interval)
    if found[:layers] != with_rope(_SMOLLM3_NO_ROPE_INTERVAL):
        raise InputError("its no_rope_layers are not every fourth, which cannot be converted")


def _scaling_metadata(scaling: str, rope: dict[str, Any]) -> dict[str, Any]:
    tuned = {"attention_factor", "beta_fast", "beta_slow", "mscale"} & rope.keys()
    if scaling not in ("linear", "yarn") or tuned:
        raise InputError(f"its rope scaling ({', '.join([scaling, *tuned])}) cannot be converted")
    return {
        "{arch}.rope.scaling.type": scaling,
        "{arch}.rope.scaling.factor": _positive(rope, "factor"),
        "{arch}.rope.scaling.original_context_length": rope["original_max_position_embeddings"],
    }


def _llama3_factors(rope: dict[str, Any], shape: Shape) -> np.ndarray:
    """Fast frequencies stay, slow ones are divided by `factor`, and those between are blended."""
    frequencies = _positive(rope, "rope_theta") ** -(np.arange(0, shape.head, 2) / shape.head)
    turns = rope["original_max_position_embeddings"] * frequencies / (2 * np.pi)
    kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
    return 1 / (kept + (1 - kept) / _positive(rope, "factor"))
