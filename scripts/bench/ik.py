"""ik_llama.cpp, the fastest peer, in its own `llama-batched-bench`."""

import subprocess
from pathlib import Path

from mcts_cpu.errors import InputError

from .decoding import DEPTH, SIZES, Batch
from .workload import Workload

_STEPS = 16


def rates(workload: Workload, program: Path) -> dict[str, float]:
    """With repacked weights, flash attention and a shared prompt, named as in `decoding`."""
    values = {
        "-m": workload.model.path,
        "-t": workload.settings.engine.threads,
        "-c": DEPTH + 2 * _STEPS * max(SIZES),
        "-npp": DEPTH,
        "-ntg": _STEPS,
        "-npl": ",".join(map(str, SIZES)),
        "-fa": "on",
    }
    arguments = [str(part) for pair in values.items() for part in pair]
    said = subprocess.run(
        [program.absolute(), *arguments, "-pps", "-rtr"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ).stdout
    if not (found := read_table(said)):
        raise InputError(f"{program} printed no table: {' '.join(said.split())[-200:]}")
    return found


def read_table(text: str) -> dict[str, float]:
    lines = [[cell.strip() for cell in line.split("|")] for line in text.splitlines()]
    names = next((line for line in lines if "S_TG t/s" in line), [])
    rows = [dict(zip(names, line, strict=True)) for line in lines if line[1:2] == [str(DEPTH)]]
    found = {str(Batch(int(row["B"]), DEPTH)): float(row["S_TG t/s"]) for row in rows}
    if rows:
        found[f"Prompt of {DEPTH}"] = max(float(row["S_PP t/s"]) for row in rows)
    return found
