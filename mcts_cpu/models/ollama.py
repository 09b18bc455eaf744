"""The models that Ollama has downloaded, read where they lie."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from mcts_cpu.errors import InputError

PREFIX = "ollama:"

# Of the Linux service: by Ollama's installer, by distributions' packages, and by the snap.
_SERVICE_FOLDERS = (
    "/usr/share/ollama/.ollama/models",
    "/var/lib/ollama/.ollama/models",
    "/var/lib/ollama/models",
    "/var/lib/ollama",
    "/var/snap/ollama/common/models",
)
_LAYER = "application/vnd.ollama.image."


def find(spec: str) -> tuple[str, Path]:
    """The full name and the GGUF file of `ollama:NAME[:TAG]`."""
    wanted = _full_name(spec[len(PREFIX) :]).lower()
    faults: list[OSError] = []
    found = manifests(faults.append)
    for name, manifest in found.items():
        if name.lower() == wanted:
            return name, weights(name, manifest)
    if found:
        cause = f"it has {', '.join(found)}; `ollama pull` fetches others"
    else:
        places = ", ".join(map(str, _folders()))
        cause = f"none was found in {places}; set OLLAMA_MODELS if they are elsewhere"
    if denied := [fault.filename for fault in faults if isinstance(fault, PermissionError)]:
        cause += f"; you have no permission to read {denied[0]}"
    raise InputError(f"Ollama has no model {spec[len(PREFIX) :]!r}: {cause}")


def manifests(on_error: Callable[[OSError], None] | None = None) -> dict[str, Path]:
    """Each `manifests/HOST/NAMESPACE/MODEL/TAG`, by what to give as `--model`."""
    found: dict[str, Path] = {}
    for folder in _folders():
        top = folder / "manifests"
        for place, _, tags in os.walk(top, onerror=on_error, followlinks=True):
            model = Path(place).relative_to(top)
            for tag in tags:
                if len(model.parts) == 3 and not tag.startswith("."):
                    found.setdefault(_full_name(f"{model.as_posix()}:{tag}"), Path(place, tag))
    return dict(sorted(found.items()))


def weights(name: str, manifest: Path) -> Path:
    try:
        layers = json.loads(manifest.read_bytes())["layers"] or []
        blobs = {layer["mediaType"]: layer["digest"].replace(":", "-") for layer in layers}
    except OSError as error:
        raise InputError(f"cannot read {name}'s manifest {manifest}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{name} has a damaged manifest; pull it again") from error
    if f"{_LAYER}adapter" in blobs:
        raise InputError(f"{name} needs an adapter, which cannot be applied; merge it into a GGUF")
    if f"{_LAYER}model" not in blobs:
        raise InputError(f"{name} has no GGUF weights on this machine")
    path = manifest.parents[4] / "blobs" / blobs[f"{_LAYER}model"]
    if not os.path.isfile(path):  # noqa: PTH113  (Path's own raises without permission)
        raise InputError(f"{name}'s weights are missing from {path.parent}; pull it again")
    return path


def _folders() -> list[Path]:
    if chosen := os.environ.get("OLLAMA_MODELS"):
        return [Path(chosen).expanduser().absolute()]
    service = _SERVICE_FOLDERS if os.name == "posix" else ()
    return [Path.home() / ".ollama" / "models", *map(Path, service)]


def _full_name(name: str) -> str:
    """As `ollama list` shows it: with a tag, and without the default host and namespace."""
    name = re.sub(r"^(registry\.ollama\.ai/)?(library/)?", "", name, flags=re.IGNORECASE)
    return PREFIX + (name if ":" in name.rpartition("/")[2] else f"{name}:latest")
