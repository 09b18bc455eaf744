"""One run: a plan, a searcher, and the folder that the outcomes go to."""

import math
import platform
import secrets
import time
from collections.abc import Iterator
from importlib.metadata import version

from mcts_cpu import __version__
from mcts_cpu.errors import InputError
from mcts_cpu.runs.plan import Plan
from mcts_cpu.runs.records import Json, Outcome
from mcts_cpu.runs.resuming import fingerprint, require_same_options
from mcts_cpu.runs.run_folder import RunFolder
from mcts_cpu.runs.searcher import OnIteration, Searcher, pin_auto
from mcts_cpu.runs.summary import summarize


class Run:
    def __init__(
        self, plan: Plan, searcher: Searcher, folder: RunFolder, *, like: Json | None = None
    ) -> None:
        """Load the model, and begin or resume in a folder that is held for writing.

        `like` is the header of a run that this one is compared with, whose model it takes.
        """
        self._problems = plan.problems
        self._searcher = searcher
        self._folder = folder
        stored, settings, sha256 = folder.header(), plan.settings, None
        if begun := stored or like:
            settings, sha256 = pin_auto(settings, begun["options"]["model"]), begun["model_sha256"]
        loaded = searcher.load(settings, sha256)
        self.model_warning = loaded.warning
        options = loaded.settings.flat() | plan.selection
        header = {
            "run_id": secrets.token_hex(4),
            "request": fingerprint(plan.options),
            "n": len(plan.problems),
            "simulated": loaded.sha256 is None,
            "model_sha256": loaded.sha256,
            "layers_on": loaded.layers_on,
            "options": options,
            "versions": _versions(),
            "warnings": [warning for warning in (plan.warning, loaded.warning) if warning],
        }
        if stored:
            require_same_options(folder, options)
            header["run_id"] = stored["run_id"]
            header["warnings"] = list(dict.fromkeys(stored["warnings"] + header["warnings"]))
        if begun and loaded.sha256 != sha256:
            place = folder.path if stored else folder.path.parent
            raise InputError(f"--model is not the file that {place} was begun with")
        folder.begin(header)
        self.earlier_records = folder.records()

    def outcomes(
        self, on_iteration: OnIteration, *, first: int | None = None, deadline: float = math.inf
    ) -> Iterator[Outcome]:
        """Search what is left of the `first` problems. Each is on disk before it is yielded."""
        searcher = self._searcher
        done = {record["index"] for record in self.earlier_records}
        jobs = [job for job in enumerate(self._problems[:first]) if job[0] not in done]
        # The clocks go on from the last record, so that they survive any kind of stop.
        last = self.earlier_records[-1] if done else {"run_seconds": 0, "run_decode_seconds": 0}
        started = time.perf_counter() - last["run_seconds"]
        decode_offset = last["run_decode_seconds"] - searcher.decode_seconds
        for outcome in searcher.outcomes(jobs, on_iteration, deadline):
            outcome.record["run_seconds"] = round(time.perf_counter() - started, 3)
            outcome.record["run_decode_seconds"] = round(decode_offset + searcher.decode_seconds, 3)
            self._folder.add(outcome)
            yield outcome

    def close(self) -> Json:
        """Write the summary of what is on disk."""
        summary = summarize(self._folder.header() or {}, self._folder.records())
        self._folder.write_summary(summary)
        return summary


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("llama-cpp-python", "math-verify", "numpy")}
    return {"mcts_cpu": __version__, "python": platform.python_version(), **libraries}
