import json

import llama_cpp
import numpy as np
import pytest
from checkpoints import (
    BYTE_LEVEL,
    QWEN2_SPLIT,
    edit_json,
    forward,
    split_by,
    write_checkpoint,
    write_json,
)
from paths import DATA
from safetensors.numpy import load_file, save_file

from mcts_cpu.errors import InputError
from mcts_cpu.models import resolve_model

TOKENS = np.random.default_rng(0).integers(256, size=24).tolist()
ORIGINAL = {"factor": 4, "original_max_position_embeddings": 64}
LLAMA3_ROPE = {"rope_type": "llama3", "low_freq_factor": 1, "high_freq_factor": 4, **ORIGINAL}
DIGITS = {"type": "Digits", "individual_digits": True}
GRANITE = {
    "attention_multiplier": 0.125,
    "embedding_multiplier": 3.0,
    "residual_multiplier": 0.4,
    "logits_scaling": 2.0,
}
SMOLLM3 = {"num_hidden_layers": 8, "no_rope_layers": [1, 1, 1, 0] * 2}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MCTS_CPU_MODELS", str(tmp_path / "models"))
    return tmp_path / "my modèle v1.5"


def load(source, quant="F16"):
    path = resolve_model(str(source), quant=quant).path
    options = {"n_ctx": 128, "n_threads": 1, "n_threads_batch": 1, "logits_all": True}
    return llama_cpp.Llama(str(path), verbose=False, **options)


def logits(model, tokens):
    model.reset()
    model.eval(tokens)
    return model.scores[: len(tokens)]


def test_smollm2_in_f16_matches_transformers():
    model = load("smollm2-135m")
    reference = DATA / "smollm2_reference.json"
    for case in json.loads(reference.read_text(encoding="utf-8")):
        tokens = model.tokenize(case["text"].encode(), special=True)
        assert tokens == case["token_ids"]
        logprobs = model.logits_to_logprobs(logits(model, tokens))
        best = logprobs[-1, case["next_token_ids"]]
        assert best == pytest.approx(case["next_logprobs"], abs=0.02)
        mean = logprobs[range(len(tokens) - 1), tokens[1:]].mean()
        assert mean == pytest.approx(case["mean_logprob_after_first_token"], abs=0.02)


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("Qwen2", {}),
        ("Qwen2", {"tie_word_embeddings": False, "shards": 3, "dtype": np.float16}),
        ("Qwen2", {"rope_scaling": {"rope_type": "yarn", **ORIGINAL}}),
        ("Qwen2", {"rope_parameters": {"rope_type": "default", "rope_theta": 1e6}}),
        ("Llama", {}),
        ("Llama", {"tie_word_embeddings": False, "head_dim": 32, "dtype": np.float32}),
        ("Llama", {"attention_bias": True, "mlp_bias": True}),
        ("Llama", {"rope_scaling": {"rope_type": "linear", "factor": 4}}),
        ("Llama", {"rope_scaling": LLAMA3_ROPE}),
        ("Granite", GRANITE),
        ("Granite", {"tie_word_embeddings": False, "attention_bias": True}),
        ("SmolLM3", SMOLLM3),
        ("Qwen3", {}),
        ("Qwen3", {"tie_word_embeddings": False, "head_dim": 32, "shards": 2}),
    ],
)
def test_a_converted_model_computes_what_its_checkpoint_does(folder, family, settings):
    config, weights = write_checkpoint(folder, family, **settings)
    expected = forward(config, weights, TOKENS)
    assert logits(load(folder), TOKENS) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("family", "settings", "mistakes"),
    [
        ("Granite", GRANITE, [{key: value * 1.5} for key, value in GRANITE.items()]),
        ("SmolLM3", SMOLLM3, [{"no_rope_layers": [1, 1, 1, n, 1, 1, 1, 1 - n]} for n in (0, 1)]),
        ("Qwen3", {}, [{"architectures": ["Qwen2ForCausalLM"]}]),  # no head norms
    ],
)
def test_the_comparison_would_notice_a_mistake_in_what_sets_a_family_apart(
    folder, family, settings, mistakes
):
    config, weights = write_checkpoint(folder, family, **settings)
    found = logits(load(folder), TOKENS)
    for mistake in mistakes:
        assert np.abs(found - forward(config | mistake, weights, TOKENS)).max() > 0.1


def test_rope_layers_that_llama_cpp_would_not_follow_are_refused(folder):
    write_checkpoint(folder, "SmolLM3", num_hidden_layers=4, no_rope_layers=[1, 0, 1, 0])
    with pytest.raises(InputError, match="no_rope_layers are not every fourth"):
        resolve_model(str(folder))


def test_a_checkpoint_in_the_hubs_cache_is_named_for_its_repository(folder):
    snapshot = folder / "models--acme--Tiny-1.5B" / "snapshots" / ("c0" * 20)
    write_checkpoint(snapshot)
    assert resolve_model(str(snapshot), quant="F16").name == "Tiny-1.5B-F16"


def test_a_small_model_is_quantised_to_eight_bits_and_stays_close(folder):
    config, weights = write_checkpoint(folder)
    model = load(folder, quant=None)
    assert model.metadata["general.file_type"] == str(llama_cpp.LLAMA_FTYPE_MOSTLY_Q8_0)
    assert logits(model, TOKENS) == pytest.approx(forward(config, weights, TOKENS), abs=0.25)


def test_a_folder_is_converted_once_until_it_changes_and_is_left_alone(folder):
    write_checkpoint(folder)
    before = sorted(folder.iterdir())
    first = resolve_model(str(folder), quant="q4_0")
    made = first.path.stat().st_mtime_ns
    assert first.name == "my modèle v1.5-Q4_0"
    assert resolve_model(f"{folder}/", quant="Q4_0").path.stat().st_mtime_ns == made
    edit_json(folder / "config.json", rope_theta=20_000)
    assert resolve_model(str(folder), quant="Q4_0").sha256 != first.sha256
    assert sorted(folder.iterdir()) == before


@pytest.mark.parametrize(
    ("pre_tokenizer", "pieces"),
    [
        (BYTE_LEVEL, [b"1234"]),
        ({"type": "Sequence", "pretokenizers": [DIGITS, BYTE_LEVEL]}, [b"1", b"2", b"3", b"4"]),
        (split_by(QWEN2_SPLIT), [b"1", b"2", b"3", b"4"]),
        (split_by(QWEN2_SPLIT.replace(r"|\p{N}|", r"|\p{N}{1,3}|")), [b"123", b"4"]),
    ],
)
def test_numbers_are_split_as_the_checkpoints_tokenizer_splits_them(folder, pre_tokenizer, pieces):
    write_checkpoint(folder, "Llama")
    edit_json(folder / "tokenizer.json", pre_tokenizer=pre_tokenizer)
    model = load(folder)
    assert [model.detokenize([token]) for token in model.tokenize(b"1234")] == pieces


def test_a_sentencepiece_vocabulary_keeps_its_merge_order_bytes_and_start_token(folder):
    write_checkpoint(folder, "Llama", bos_token_id=1, eos_token_id=2)
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{n:02X}>" for n in range(256)), *"▁abc", "ab", "bc"]
    ids = {text: n for n, text in enumerate(tokens)}
    tokenizer = {
        "model": {"type": "BPE", "byte_fallback": True, "vocab": ids, "merges": ["b c", "a b"]},
        "added_tokens": [{"id": n, "content": tokens[n], "special": True} for n in range(3)],
        "normalizer": {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"}]},
        "post_processor": {"type": "TemplateProcessing", "single": [{"SpecialToken": {}}]},
    }
    write_json(folder / "tokenizer.json", tokenizer)
    found = [tokens[token] for token in load(folder).tokenize(b"abc\n")]
    assert found == ["<s>", "▁", "a", "bc", "<0x0A>"]


def test_the_chat_template_and_every_stop_token_are_kept(folder):
    write_checkpoint(folder)
    write_json(folder / "generation_config.json", {"eos_token_id": [261, 259, 270]})
    (folder / "chat_template.jinja").write_text("\ufeff{{ messages }} é", encoding="utf-8")
    model = load(folder)
    vocabulary = llama_cpp.llama_model_get_vocab(model.model)
    stops = [n for n in range(model.n_vocab()) if llama_cpp.llama_vocab_is_eog(vocabulary, n)]
    assert stops == [259, 261, 270]
    assert model.metadata["tokenizer.chat_template"] == "{{ messages }} é"
    assert model.tokenize(b"<|im_end|>", special=True) == [261]
    assert model.tokenize(b"<|im_end|>", special=False) == list(b"<|im_end|>")


@pytest.mark.parametrize(
    ("file", "changes", "cause"),
    [
        ("config.json", {"architectures": ["Gemma3ForCausalLM"]}, "architecture is Gemma3For"),
        ("config.json", {"architectures": ["Qwen2ForRewardModel"]}, "is Qwen2ForRewardModel"),
        ("config.json", {"quantization_config": {"bits": 4}}, "quantization_config"),
        ("config.json", {"use_sliding_window": True}, "use_sliding_window"),
        ("config.json", {"hidden_act": "gelu"}, "activation is gelu"),
        ("config.json", {"rope_scaling": {"type": "dynamic", "factor": 2}}, "dynamic"),
        ("config.json", {"intermediate_size": 128}, "config.json implies"),
        ("config.json", {"num_hidden_layers": 1}, "not part of the architecture"),
        ("config.json", {"tie_word_embeddings": False}, "lack 1 tensors, such as output.weight"),
        ("config.json", {"hidden_size": "wide"}, "hidden_size in config.json is 'wide'"),
        ("config.json", {"rope_theta": float("nan")}, "rope_theta in config.json is nan"),
        ("config.json", {"rope_scaling": "yarn"}, "malformed"),
        ("tokenizer.json", {"model": {"type": "Unigram"}}, "tokenizer is Unigram"),
        ("tokenizer.json", {"pre_tokenizer": split_by(r"\w+")}, "pre-tokenizer"),
    ],
)
def test_what_cannot_be_converted_faithfully_is_refused_by_name(folder, file, changes, cause):
    write_checkpoint(folder)
    edit_json(folder / file, **changes)
    with pytest.raises(InputError, match=f"^cannot convert {folder.name}: .*{cause}"):
        resolve_model(str(folder))


@pytest.mark.parametrize(
    "file", ["config.json", "tokenizer.json", "model-00002-of-00002.safetensors"]
)
def test_a_truncated_or_missing_file_of_a_checkpoint_is_named(folder, file):
    write_checkpoint(folder, shards=2)
    (folder / file).write_bytes((folder / file).read_bytes()[:-9])
    with pytest.raises(InputError, match=f"{file} is (truncated|not valid JSON)"):
        resolve_model(str(folder))
    (folder / file).unlink()
    with pytest.raises(InputError, match=file):
        resolve_model(str(folder))


def test_a_conversion_that_fails_half_way_leaves_no_model(folder, tmp_path):
    write_checkpoint(folder, dtype=np.float32)
    weights = load_file(folder / "model.safetensors")
    weights["model.layers.1.mlp.up_proj.weight"][0, 0] = 1e6
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(InputError, match="not finite in F16"):
        resolve_model(str(folder))
    assert not list(tmp_path.rglob("*.gguf"))
