"""All that one invocation measured, the machine that it ran on, and the ratios."""

import platform
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import llama_cpp
import psutil

from mcts_cpu import __version__
from mcts_cpu.machine import performance_cores

from .measuring import Measurement
from .probes import Pair
from .workloads import Workload


class Ratio(NamedTuple):
    """The product's rollouts a second over a rival's, as its two factors."""

    fewer_tokens: float
    faster_tokens: float

    @property
    def overall(self) -> float:
        return self.fewer_tokens * self.faster_tokens


def compare(ours: Measurement, theirs: Measurement) -> Ratio:
    """Tokens a rollout are compared on the problems that the rival was given."""
    rival, same_problems = theirs.total(), ours.total(len(theirs.tallies))
    our_cost = same_problems.evaluated / same_problems.rollouts
    return Ratio(rival.evaluated / rival.rollouts / our_cost, speed(ours) / speed(theirs))


def speed(measurement: Measurement) -> float:
    """Tokens evaluated a second."""
    return measurement.total().evaluated / measurement.seconds


@dataclass
class Contest:
    workload: Workload
    runs: dict[str, list[Measurement]] = field(default_factory=dict)
    """For each contestant, one a round."""

    def rounds(self, rival: str) -> list[tuple[Measurement, Measurement]]:
        return list(zip(self.runs.get("product", []), self.runs.get(rival, []), strict=False))

    def as_json(self) -> dict[str, Any]:
        workload = self.workload
        return {
            "source": workload.source,
            "problems": len(workload.questions),
            "script": workload.script and asdict(workload.script),
            "options": workload.settings.flat() | {"model": workload.model.name},
            "model_file": workload.model.path.name,
            "runs": {name: list(map(_run_json, runs)) for name, runs in self.runs.items()},
        }


@dataclass
class Results:
    changed_options: dict[str, Any]
    machine: dict[str, Any]
    contests: dict[str, Contest] = field(default_factory=dict)
    probes: dict[str, list[Pair]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {
            "machine": self.machine,
            "changed_options": self.changed_options,
            "workloads": {name: contest.as_json() for name, contest in self.contests.items()},
            "probes": {name: [p._asdict() for p in pairs] for name, pairs in self.probes.items()},
            "notes": self.notes,
        }


def describe_machine() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return {
        "processor": processor,
        "cores": performance_cores(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "mcts_cpu": __version__,
        "llama_cpp_python": llama_cpp.__version__,
        "features": llama_cpp.llama_print_system_info().decode().strip(" |"),
    }


def _run_json(measurement: Measurement) -> dict[str, Any]:
    fields = asdict(measurement) | measurement.total()._asdict()
    del fields["iteration_ends"]
    return fields | {"tallies": [tally._asdict() for tally in measurement.tallies]}
