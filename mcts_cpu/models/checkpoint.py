"""Reading a folder of safetensors as transformers saves it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches numpy bfloat16, which most checkpoints use)
import numpy as np
from safetensors import SafetensorError, safe_open

from mcts_cpu.errors import InputError

INDEX = "model.safetensors.index.json"


@dataclass(frozen=True)
class Weight:
    name: str
    shape: tuple[int, ...]
    file: Path

    def read(self) -> np.ndarray:
        # Opened anew each time, so that the pages of earlier tensors are given back.
        with safe_open(self.file, framework="numpy") as shard:
            return shard.get_tensor(self.name)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path.name}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8") from error


def read_json(path: Path, *, optional: bool = False) -> dict[str, Any]:
    if optional and not path.exists():
        return {}
    text = read_text(path)
    try:
        content = json.loads(text)
    except ValueError as error:
        raise InputError(f"{path.name} is not valid JSON: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path.name} does not hold a JSON object")
    return content


def shards_in_index(folder: Path) -> list[str]:
    shards = sorted(set(read_json(folder / INDEX).get("weight_map", {}).values()))
    if not shards or any(Path(shard).name != shard for shard in shards):
        raise InputError(f"{INDEX} does not name files of its own folder")
    return shards


def read_weights(folder: Path) -> dict[str, Weight]:
    """Find every tensor, reading the files' headers only."""
    if (folder / INDEX).exists():
        files = [folder / shard for shard in shards_in_index(folder)]
    else:
        files = sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("*.safetensors"))
    if not files:
        raise InputError("it has no .safetensors file")
    return {weight.name: weight for file in files for weight in _weights_in(file)}


def _weights_in(file: Path) -> list[Weight]:
    try:
        with safe_open(file, framework="numpy") as shard:
            headers = {name: shard.get_slice(name) for name in shard.keys()}  # noqa: SIM118
            for name, header in headers.items():
                if header.get_dtype() not in ("F32", "F16", "BF16"):
                    raise InputError(f"{name} is {header.get_dtype()}, not F32, F16 or BF16")
            return [Weight(name, tuple(h.get_shape()), file) for name, h in headers.items()]
    except FileNotFoundError as error:
        raise InputError(f"{file.name} is missing or cannot be opened") from error
    except (SafetensorError, OSError) as error:
        raise InputError(f"{file.name} is truncated or not safetensors ({error})") from error
