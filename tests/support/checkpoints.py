"""Tiny random checkpoints as transformers saves them, and a plain forward pass over them."""

import json

import ml_dtypes
import numpy as np
from random_weights import CHATML, CONTROL_TOKENS, byte_symbols
from safetensors.numpy import save_file

WIDTH, FEED_FORWARD, LAYERS, HEADS, KV_HEADS, VOCABULARY = 64, 96, 2, 4, 2, 288
QWEN2_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True}


def split_by(regex):
    steps = [{"type": "Split", "pattern": {"Regex": regex}}, {**BYTE_LEVEL, "use_regex": False}]
    return {"type": "Sequence", "pretokenizers": steps}


def write_json(path, content):
    path.write_text(json.dumps(content), encoding="utf-8")


def edit_json(path, **changes):
    write_json(path, json.loads(path.read_text(encoding="utf-8")) | changes)


def write_checkpoint(folder, family="Qwen2", *, shards=1, dtype=ml_dtypes.bfloat16, **settings):
    """Return the configuration and the weights that were saved."""
    config = {
        "architectures": [f"{family}ForCausalLM"],
        "hidden_size": WIDTH,
        "intermediate_size": FEED_FORWARD,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "num_key_value_heads": KV_HEADS,
        "vocab_size": VOCABULARY,
        "max_position_embeddings": 256,
        "rms_norm_eps": 1e-5,
        "rope_theta": 500,
        "tie_word_embeddings": True,
        **settings,
    }
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / "config.json", config)
    _write_tokenizer(folder)
    weights = {name: values.astype(dtype) for name, values in _random_weights(config).items()}
    files = [f"model-{n + 1:05}-of-{shards:05}.safetensors" for n in range(shards)]
    files = files if shards > 1 else ["model.safetensors"]
    places = {name: files[n % shards] for n, name in enumerate(weights)}
    for file in files:
        save_file({name: weights[name] for name in weights if places[name] == file}, folder / file)
    if shards > 1:
        write_json(folder / "model.safetensors.index.json", {"weight_map": places})
    return config, {name: values.astype(np.float64) for name, values in weights.items()}


def _write_tokenizer(folder):
    """Tokens 0-255 are bytes, then come '12', '123', '1234', the control tokens and <think>."""
    tokens = [*byte_symbols(), "12", "123", "1234"]
    added = [
        {"id": len(tokens) + n, "content": text, "special": text in CONTROL_TOKENS}
        for n, text in enumerate([*CONTROL_TOKENS, "<think>"])
    ]
    model = {
        "type": "BPE",
        "vocab": {text: n for n, text in enumerate(tokens)},
        "merges": [["1", "2"], ["12", "3"], ["123", "4"]],
    }
    tokenizer = {"model": model, "added_tokens": added, "pre_tokenizer": split_by(QWEN2_SPLIT)}
    write_json(folder / "tokenizer.json", tokenizer)
    settings = {"eos_token": {"content": "<|im_end|>"}, "chat_template": CHATML}
    write_json(folder / "tokenizer_config.json", settings)


def _random_weights(config):
    generator = np.random.default_rng(0)
    head = config.get("head_dim", WIDTH // HEADS)
    weights = {}

    def linear(name, rows, columns, bias=False):
        weights[f"{name}.weight"] = generator.normal(0, columns**-0.5, (rows, columns))
        if bias:
            weights[f"{name}.bias"] = generator.normal(0, 0.5, rows)

    is_qwen = config["architectures"] == ["Qwen2ForCausalLM"]
    attention_bias, mlp_bias = config.get("attention_bias"), config.get("mlp_bias")
    linear("model.embed_tokens", VOCABULARY, WIDTH)
    weights["model.norm.weight"] = generator.uniform(0.5, 1.5, WIDTH)
    if not config["tie_word_embeddings"]:
        linear("lm_head", VOCABULARY, WIDTH)
    for layer in (f"model.layers.{n}" for n in range(config["num_hidden_layers"])):
        for name, heads in (("q", HEADS), ("k", KV_HEADS), ("v", KV_HEADS)):
            linear(f"{layer}.self_attn.{name}_proj", heads * head, WIDTH, is_qwen or attention_bias)
        linear(f"{layer}.self_attn.o_proj", WIDTH, HEADS * head, attention_bias)
        linear(f"{layer}.mlp.gate_proj", FEED_FORWARD, WIDTH, mlp_bias)
        linear(f"{layer}.mlp.up_proj", FEED_FORWARD, WIDTH, mlp_bias)
        linear(f"{layer}.mlp.down_proj", WIDTH, FEED_FORWARD, mlp_bias)
        for norm in ("input_layernorm", "post_attention_layernorm"):
            weights[f"{layer}.{norm}.weight"] = generator.uniform(0.5, 1.5, WIDTH)
        if config["architectures"] == ["Qwen3ForCausalLM"]:
            for norm in ("q_norm", "k_norm"):
                weights[f"{layer}.self_attn.{norm}.weight"] = generator.uniform(0.5, 1.5, head)
    return weights


def forward(config, weights, tokens):
    """The logits at every position."""
    head = config.get("head_dim", WIDTH // HEADS)
    frequencies, gain = _rotary(config, head)
    turn = gain * np.exp(1j * np.outer(np.arange(len(tokens)), frequencies))

    def linear(name, x):
        return x @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)

    def norm(name, x):
        scale = np.sqrt((x**2).mean(-1, keepdims=True) + config["rms_norm_eps"])
        return x / scale * weights[f"{name}.weight"]

    def heads(name, x):
        split = linear(name, x).reshape(len(tokens), -1, head).swapaxes(0, 1)
        return split.repeat(HEADS // len(split), axis=0)

    def rotate(x):
        turned = (x[..., : head // 2] + 1j * x[..., head // 2 :]) * turn
        return np.concatenate([turned.real, turned.imag], axis=-1)

    layers = config["num_hidden_layers"]
    has_rope = config.get("no_rope_layers", [1] * layers)  # despite its name, 1 means rope
    is_granite = config["architectures"] == ["GraniteForCausalLM"]
    sharpness = config.get("attention_multiplier", 1) if is_granite else head**-0.5
    residual = config.get("residual_multiplier", 1)
    x = weights["model.embed_tokens.weight"][tokens] * config.get("embedding_multiplier", 1)
    for n in range(layers):
        layer = f"model.layers.{n}"
        y = norm(f"{layer}.input_layernorm", x)
        q, k, v = (heads(f"{layer}.self_attn.{name}_proj", y) for name in "qkv")
        if config["architectures"] == ["Qwen3ForCausalLM"]:
            q, k = norm(f"{layer}.self_attn.q_norm", q), norm(f"{layer}.self_attn.k_norm", k)
        if has_rope[n]:
            q, k = rotate(q), rotate(k)
        attention = np.tril(np.exp(q @ k.swapaxes(1, 2) * sharpness))
        mixed = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1)
        x = x + residual * linear(f"{layer}.self_attn.o_proj", mixed.reshape(len(tokens), -1))
        y = norm(f"{layer}.post_attention_layernorm", x)
        gate, up = linear(f"{layer}.mlp.gate_proj", y), linear(f"{layer}.mlp.up_proj", y)
        x = x + residual * linear(f"{layer}.mlp.down_proj", gate / (1 + np.exp(-gate)) * up)
    output = "model.embed_tokens" if config["tie_word_embeddings"] else "lm_head"
    return linear(output, norm("model.norm", x)) / config.get("logits_scaling", 1)


def _rotary(config, head):
    """The frequencies, and the gain that YaRN puts on queries and keys."""
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    theta, factor = rope.get("rope_theta", config["rope_theta"]), rope.get("factor", 1)
    plain = theta ** -(np.arange(0, head, 2) / head)
    kind, context = rope.get("rope_type"), rope.get("original_max_position_embeddings")
    kept, gain = 0, 1
    if kind == "llama3":
        low, high = rope["low_freq_factor"], rope["high_freq_factor"]
        kept = np.clip((context / (2 * np.pi / plain) - low) / (high - low), 0, 1)
    if kind == "yarn":
        fast, slow = head * np.log(context / (np.array([32, 1]) * 2 * np.pi)) / (2 * np.log(theta))
        first, last = max(np.floor(fast), 0), min(np.ceil(slow), head - 1)
        kept = 1 - np.clip((np.arange(head // 2) - first) / (last - first), 0, 1)
        gain = 1 + 0.1 * np.log(factor)
    return plain * kept + plain / factor * (1 - kept), gain
