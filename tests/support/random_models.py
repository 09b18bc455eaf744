"""Tiny GGUF models with random weights, all of which llama.cpp loads. Each maker returns `path`."""

from dataclasses import replace

from random_weights import chatml_vocabulary, random_tensors, write_random_qwen2

from mcts_cpu.models.architecture import Shape
from mcts_cpu.models.gguf_file import write_f16

TINY = Shape(layers=2, width=64, feed_forward=128, heads=2, kv_heads=1, vocabulary=512)
_COMMON = {
    **TINY.metadata(),
    "{arch}.attention.layer_norm_rms_epsilon": 1e-6,
    **chatml_vocabulary(TINY.vocabulary),
}


def write_tiny_qwen2(path, *, seed=0, quant="F16", chat=True, metadata=None, **sizes):
    """ChatML, context 4096. Token n is byte n; 509-511 are endoftext, im_start and im_end.

    `sizes` replaces fields of `TINY`, as in `context=128`; `chat=False` leaves out the template.
    """
    metadata = {**({} if chat else {"tokenizer.chat_template": None}), **(metadata or {})}
    shape = replace(TINY, **sizes)
    return write_random_qwen2(path, shape, quant=quant, seed=seed, metadata=metadata)


def write_embedding_model(path, *, pooling=True, causal=False):
    """Embedding models declare pooling, attention in both directions, or both."""
    metadata = {"{arch}.pooling_type": 1 if pooling else None, "{arch}.attention.causal": causal}
    return write_tiny_qwen2(path, metadata=metadata)


def write_sliding_window_model(path, *, window=16):
    """A Gemma 3."""
    sizes = {f"{name}.weight": size for name, size in TINY.weights().items()}
    sizes |= _in_each_block(
        {
            "attn_q_norm.weight": (TINY.head,),
            "attn_k_norm.weight": (TINY.head,),
            "post_attention_norm.weight": (TINY.width,),
            "post_ffw_norm.weight": (TINY.width,),
        }
    )
    metadata = {**_COMMON, "{arch}.attention.sliding_window": window}
    write_f16(path, "gemma3", metadata, random_tensors(sizes, seed=0))
    return path


def write_recurrent_model(path):
    """A Mamba."""
    width, inner, state, kernel, rank = TINY.width, 2 * TINY.width, 16, 4, 8
    sizes = {"token_embd.weight": (TINY.vocabulary, width), "output_norm.weight": (width,)}
    sizes |= _in_each_block(
        {
            "attn_norm.weight": (width,),
            "ssm_in.weight": (2 * inner, width),
            "ssm_conv1d.weight": (inner, kernel),
            "ssm_conv1d.bias": (inner,),
            "ssm_x.weight": (rank + 2 * state, inner),
            "ssm_dt.weight": (inner, rank),
            "ssm_dt.bias": (inner,),
            "ssm_a": (inner, state),
            "ssm_d": (inner,),
            "ssm_out.weight": (width, inner),
        }
    )
    metadata = {
        **_COMMON,
        "{arch}.ssm.conv_kernel": kernel,
        "{arch}.ssm.inner_size": inner,
        "{arch}.ssm.state_size": state,
        "{arch}.ssm.time_step_rank": rank,
    }
    # llama.cpp's state-space operators take full precision only.
    tensors = [replace(tensor, full_precision=True) for tensor in random_tensors(sizes, seed=0)]
    write_f16(path, "mamba", metadata, tensors)
    return path


def _in_each_block(sizes):
    return {f"blk.{n}.{name}": size for n in range(TINY.layers) for name, size in sizes.items()}
