"""The models that are known by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mcts_cpu.models.quants import BITS, is_named_for
from mcts_cpu.models.store import models_folder


@dataclass(frozen=True, kw_only=True)
class Source:
    repository: str
    revision: str = "main"
    size: int
    """Bytes of weights, for display."""
    weights: Mapping[str, str | None]
    """SHA-256 by file name: one GGUF, or the safetensors to convert."""

    @property
    def is_gguf(self) -> bool:
        return any(file.endswith(".gguf") for file in self.weights)

    def gguf(self, quant: str) -> str | None:
        return next((file for file in self.weights if is_named_for(file, quant)), None)


@dataclass(frozen=True, kw_only=True)
class Entry:
    name: str
    summary: str
    sources: tuple[Source, ...]
    """Tried in turn, while the hub refuses or lacks them."""
    quant: str
    prompt_style: str
    system_prompt: str | None = None
    sampling: Mapping[str, float] = field(default_factory=dict)
    """Its makers' temperature, top_k and top_p, as far as they give them."""
    thinking_sampling: Mapping[str, float] = field(default_factory=dict)
    """What overrides `sampling` when the model thinks."""

    def file_name(self, quant: str) -> str:
        return f"{self.name}-{quant}.gguf"

    def on_disk(self, quant: str) -> Path | None:
        """A pinned GGUF keeps its published name, so that a copy fetched otherwise is found."""
        names = [*(source.gguf(quant) for source in self.sources), self.file_name(quant)]
        paths = (models_folder() / name for name in names if name)
        return next(filter(Path.is_file, paths), None)

    def quants_on_disk(self) -> list[str]:
        return [quant for quant in BITS if self.on_disk(quant)]

    def download_sizes(self) -> list[int]:
        """Of each source that is known to give the model's own type."""
        return [s.size for s in self.sources if not s.is_gguf or s.gguf(self.quant)]


RECOMMENDED = "qwen2.5-math-1.5b"
STAND_INS = ("smollm3-3b", "granite-3.3-2b")
"""What `auto` downloads when it cannot have the recommended model, the better one first."""
COMPETENT = (*STAND_INS, "qwen3-1.7b", "qwen2.5-1.5b")
"""What `auto` takes before that, if it is on disk."""
TEST_MODEL = "smollm2-135m"

_FIRST_SHARD, _SECOND_SHARD = (f"model-0000{n}-of-00002.safetensors" for n in (1, 2))

CATALOGUE = {
    entry.name: entry
    for entry in (
        Entry(
            name=RECOMMENDED,
            summary="recommended: tuned for maths",
            sources=(
                Source(
                    repository="bartowski/Qwen2.5-Math-1.5B-Instruct-GGUF",
                    revision="951ed2aea09c43e331c612e74d83e4a23ca98e3b",
                    size=986_048_832,
                    weights={
                        "Qwen2.5-Math-1.5B-Instruct-Q4_K_M.gguf": (
                            "9614a50f03c897028920ca0dc4365da570bf587f9ee7768261216fe370b37e8e"
                        ),
                    },
                ),
            ),
            quant="Q4_K_M",
            prompt_style="chat",
            system_prompt=r"Please reason step by step, and put your final answer within \boxed{}.",
        ),
        Entry(
            name="smollm3-3b",
            summary="competent at maths; can think",
            sources=(
                Source(
                    repository="ggml-org/SmolLM3-3B-GGUF",
                    revision="4965cb60b150737b68a0408c36aeefb65078f894",
                    size=1_915_305_312,
                    weights={
                        "SmolLM3-Q4_K_M.gguf": (
                            "8334b850b7bd46238c16b0c550df2138f0889bf433809008cc17a8b05761863e"
                        ),
                    },
                ),
                Source(
                    repository="HuggingFaceTB/SmolLM3-3B",
                    revision="fcdab600285a1a9288ed2b08a38e2499bb9cca79",
                    size=6_150_235_008,
                    weights={
                        _FIRST_SHARD: (
                            "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd"
                        ),
                        _SECOND_SHARD: (
                            "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43"
                        ),
                    },
                ),
            ),
            quant="Q4_K_M",
            prompt_style="chat",
            sampling={"temperature": 0.6, "top_p": 0.95},
        ),
        Entry(
            name="granite-3.3-2b",
            summary="competent at maths; can think",
            sources=(
                Source(
                    repository="ibm-granite/granite-3.3-2b-instruct-GGUF",
                    revision="7cdf86ccd1f1bb3491c9b7017b033f2e51367397",
                    size=1_545_303_328,
                    weights={
                        "granite-3.3-2b-instruct-Q4_K_M.gguf": (
                            "ac71e9e32c0bea919b409c5918f69ca74339854b0319c5065e4e9fb6d95c4852"
                        ),
                    },
                ),
                Source(
                    repository="ibm-granite/granite-3.3-2b-instruct",
                    revision="707f574c62054322f6b5b04b6d075f0a8f05e0f0",
                    size=5_067_121_552,
                    weights={
                        _FIRST_SHARD: (
                            "12880d33c0ad4726af5cf8c07406905f9b496253c58ee46f52be8bde8ccf2254"
                        ),
                        _SECOND_SHARD: (
                            "a8757c5bf7627933e7fddbd9bab0533491b4dc0962820e0617f356ca1a379ffa"
                        ),
                    },
                ),
            ),
            quant="Q4_K_M",
            prompt_style="chat",
        ),
        Entry(
            name="qwen3-1.7b",
            summary="can think; not run by this project",
            sources=(
                Source(
                    repository="Qwen/Qwen3-1.7B-GGUF",
                    revision="90862c4b9d2787eaed51d12237eafdfe7c5f6077",
                    size=1_834_426_016,
                    weights={
                        "Qwen3-1.7B-Q8_0.gguf": (
                            "061b54daade076b5d3362dac252678d17da8c68f07560be70818cace6590cb1a"
                        ),
                    },
                ),
                Source(
                    repository="Qwen/Qwen3-1.7B",
                    revision="70d244cc86ccca08cf5af4e1e306ecf908b1ad5e",
                    size=4_063_515_592,
                    weights={
                        _FIRST_SHARD: (
                            "169ad53ec313c3a34b06c0809216e4fc072cce444a5d4ff2b59690d064130ed5"
                        ),
                        _SECOND_SHARD: (
                            "912becff8d60672aa8628ef08c05898d9adf17c2ad4ae3caf99b065622fdeff9"
                        ),
                    },
                ),
            ),
            quant="Q4_K_M",
            prompt_style="chat",
            sampling={"temperature": 0.7, "top_k": 20, "top_p": 0.8},
            thinking_sampling={"temperature": 0.6, "top_p": 0.95},
        ),
        Entry(
            name="qwen2.5-1.5b",
            summary="follows general instructions",
            sources=(
                Source(
                    repository="Qwen/Qwen2.5-1.5B-Instruct-GGUF",
                    size=1_100_000_000,
                    weights={
                        "qwen2.5-1.5b-instruct-q4_k_m.gguf": None,
                    },
                ),
            ),
            quant="Q4_K_M",
            prompt_style="chat",
        ),
        Entry(
            name="smollm2-1.7b",
            summary="a general chat model",
            sources=(
                Source(
                    repository="HuggingFaceTB/SmolLM2-1.7B-Instruct",
                    revision="31b70e2e869a7173562077fd711b654946d38674",
                    size=3_422_777_952,
                    weights={
                        "model.safetensors": (
                            "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8"
                        ),
                    },
                ),
            ),
            quant="Q4_K_M",
            prompt_style="chat",
        ),
        Entry(
            name="smollm2-360m",
            summary="small and weak at maths",
            sources=(
                Source(
                    repository="HuggingFaceTB/SmolLM2-360M-Instruct",
                    revision="a10cc1512eabd3dde888204e902eca88bddb4951",
                    size=723_674_912,
                    weights={
                        "model.safetensors": (
                            "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e"
                        ),
                    },
                ),
            ),
            quant="Q8_0",
            prompt_style="few-shot",
        ),
        Entry(
            name=TEST_MODEL,
            summary="the test model: can barely do maths",
            sources=(
                Source(
                    repository="HuggingFaceTB/SmolLM2-135M-Instruct",
                    revision="12fd25f77366fa6b3b4b768ec3050bf629380bac",
                    size=269_060_552,
                    weights={
                        "model.safetensors": (
                            "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"
                        ),
                    },
                ),
            ),
            quant="Q8_0",
            prompt_style="few-shot",
        ),
    )
}
