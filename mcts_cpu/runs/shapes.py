"""What a run's files must hold for the code that reads them.

A shape is a type, a range, None, a tuple of alternatives, a list of one shape for any number of
items or of several for just those, or a mapping from fields. A field that ends in ? may be absent.
"""

import math
from pathlib import Path
from typing import Any

from mcts_cpu.errors import InputError
from mcts_cpu.runs.records import TOKEN_COUNTS, Json

_TEXT, _COUNT, _NEGATIVE = (str, None), range(2**53), object()

HEADER = {
    "run_id": str,
    "n": range(1, 2**53),
    "simulated": bool,
    **dict.fromkeys(("model_sha256", "layers_on"), _TEXT),
    "options": {
        **dict.fromkeys(("model", "data", "strategy"), str),
        **dict.fromkeys(("reward", "prompt_style", "split?"), _TEXT),
        **{"iterations": range(1, 2**53), "subject?": [str], "level?": [int]},
    },
    "versions": (dict, None),
    "warnings": [str],
}

ROLLOUT = {
    **dict.fromkeys(("id", "route", "model", "data", "kind"), str),
    **dict.fromkeys(("greedy", "independent", "forced", "simulated"), bool),
    **{"tokens": _COUNT, "logprob": (float, _NEGATIVE), "vote": (_COUNT, None)},
    **{"correct": (bool, None), "warning_signs": [str]},
}


def record(value: Json) -> Json:
    grade = None if value.get("reference") is None else bool
    return {
        **dict.fromkeys(("index", "iterations", "replayed_tokens?", *TOKEN_COUNTS), _COUNT),
        **dict.fromkeys(("id", "problem", "kind"), str),
        **dict.fromkeys(("reference", "subject", "prediction", "error"), _TEXT),
        **dict.fromkeys(("correct", "first_rollout_correct", "found", "counting_correct"), grade),
        **dict.fromkeys(("run_seconds", "run_decode_seconds", "seconds"), float),
        **{"level": (int, None), "forced": bool, "simulated": bool, "kernels?": _TEXT},
    }


def tree(value: Json, its_record: Json) -> Json:
    grade = None if its_record["reference"] is None else bool
    nodes = value["nodes"] if isinstance(value.get("nodes"), list) else []
    step = {"text": str, "visits": _COUNT, "total_reward": float, "repairs?": [str]}
    step |= {"tokens?": _COUNT, "logprob?": (float, _NEGATIVE), "route?": str}
    step |= {"programs?": [{"code": str, "output": str, "error": _TEXT}]}
    end = {"answer": _TEXT, "forced": bool, "correct": grade}
    each_node = [
        step
        | {"parent": range(number) if number else None}
        | (end if isinstance(node, dict) and node.keys() & end else {})
        for number, node in enumerate(nodes)
    ]
    iteration = {"correct": grade, "rollout_correct": grade, "generated_tokens": _COUNT}
    iteration |= dict.fromkeys(("best", "rollout", "start?"), range(len(nodes)))
    return {"nodes": each_node or [dict], "history": [iteration]}


def require(value: Any, shape: Any, file: Path | str, field: str = "") -> None:
    if isinstance(shape, dict) and isinstance(value, dict):
        for key, inner in shape.items():
            name = key.rstrip("?")
            if name in value:
                require(value[name], inner, file, name)
            elif name == key:
                raise InputError(f"{file} is damaged: the field {name!r} is missing")
    elif isinstance(shape, list) and isinstance(value, list):
        for number, item in enumerate(value):
            require(item, shape[number % len(shape)], file, field)
    elif not _fits(value, shape):
        raise InputError(f"{file} is damaged: the field {field!r} has the wrong type or value")


def _fits(value: object, shape: object) -> bool:
    if isinstance(shape, tuple):
        return any(_fits(value, each) for each in shape)
    if isinstance(shape, range):
        return type(value) is int and value in shape
    if shape is _NEGATIVE:
        return isinstance(value, int | float) and _fits(-value, float)
    if shape is float:
        return isinstance(value, int | float) and 0 <= value < math.inf
    return value is None if shape is None else type(value) is shape
