"""A live comparison as one small file, so that a long one can be made in parts and joined."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from mcts_cpu.errors import InputError
from mcts_cpu.files import write_json
from mcts_cpu.runs.comparison.arms import Arm, Moment, Trace, traces_of
from mcts_cpu.runs.formats import Json, Stored
from mcts_cpu.runs.resuming import digest, fingerprint
from mcts_cpu.runs.stored_run import StoredRun

_SELECTION: Json = {"n": None, "offset": 0, "subject": [], "level": [], "shuffle": False}


class Comparison(Stored, kw_only=True):
    format_version: Literal[1]
    model: str
    data: str
    simulated: bool
    request: dict[str, str] | str
    """A digest of each arm's options, without those that select problems, or one for all arms."""
    ids: Annotated[list[str], Meta(min_length=1)]
    arms: Annotated[
        dict[str, list[Annotated[list[Moment], Meta(min_length=1)]]], Meta(min_length=1)
    ]

    def __post_init__(self) -> None:
        if any(len(traces) != len(self.ids) for traces in self.arms.values()):
            raise ValueError("every arm must have a search for each id")

    @classmethod
    def of(cls, runs: Mapping[Arm, StoredRun], left_out: set[str]) -> "Comparison":
        first = next(iter(runs.values()))
        asked = {
            str(arm): fingerprint(run.header.options | _SELECTION) for arm, run in runs.items()
        }
        return cls(
            format_version=1,
            model=first.summary.model,
            data=first.summary.data,
            simulated=first.summary.simulated,
            request=asked,
            ids=[record.id for record in first.records if record.id not in left_out],
            arms={str(arm): traces_of(run, left_out) for arm, run in runs.items()},
        )

    @classmethod
    def joined(cls, paths: Sequence[Path]) -> "Comparison":
        """Has only the arms that every part has, since differences are paired by problem."""
        parts = [cls.read(path.read_bytes(), path) for path in paths]
        first, ids = parts[0], [each for part in parts for each in part.ids]
        shared = [arm for arm in first.arms if all(arm in part.arms for part in parts)]
        if not shared:
            raise InputError("no arm is in all of the files")
        for path, part in zip(paths, parts, strict=True):
            if any(part._request_of(arm) != first._request_of(arm) for arm in shared):
                raise InputError(f"{path} and {paths[0]} differ in their options")
        [(commonest, count)] = Counter(each for part in parts for each in {*part.ids}).most_common(
            1
        )
        if count > 1:
            raise InputError(f"problem {commonest} is in more than one of the files")
        arms = {arm: [trace for part in parts for trace in part.arms[arm]] for arm in shared}
        return replace(first, ids=ids, arms=arms)

    def _request_of(self, arm: str) -> str | None:
        return self.request if isinstance(self.request, str) else self.request.get(arm)

    def save(self, folder: Path) -> Path:
        name = digest({"request": self.request, "ids": self.ids})[:8]
        path = folder / f"comparison-{name}-{len(self.ids)}.json"
        write_json(path, self.as_json(), indent=None)
        return path

    def traces(self, names: Sequence[str] = ()) -> dict[Arm, list[Trace]]:
        """Those of the arms that are named, in that order, or else of all."""
        routes = ",".join(Arm.parse(next(iter(self.arms)), "").routes)
        arms = [Arm.parse(name, routes) for name in names or self.arms]
        if missing := [arm for arm in arms if str(arm) not in self.arms]:
            raise InputError(
                f"--arm {missing[0]} was not run on every problem; there are {' '.join(self.arms)}"
            )
        return {arm: self.arms[str(arm)] for arm in arms}
