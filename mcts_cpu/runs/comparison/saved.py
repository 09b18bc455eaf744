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
    def joined(cls, paths: Sequence[Path], names: Sequence[str] = ()) -> "Comparison":
        """The named arms on the problems that they share, or else the arms that have them all.

        A part may add problems or arms. Differences are paired, so no arm may lack a problem.
        """
        parts = [(path, cls.read(path.read_bytes(), path)) for path in paths]
        first = parts[0][1]
        for path, part in parts:
            if (part.model, part.data) != (first.model, first.data):
                raise InputError(f"{path} and {paths[0]} differ in their model or data")
        known = list(dict.fromkeys(arm for _, part in parts for arm in part.arms))
        routes = ",".join(Arm.parse(known[0], "").routes)
        chosen = [str(Arm.parse(name, routes)) for name in names] or _complete(known, parts)
        if missing := [arm for arm in chosen if arm not in known]:
            raise InputError(f"--arm {missing[0]} was not run; there are {' '.join(known)}")
        searches = {arm: _searches(arm, parts) for arm in chosen}
        ids = [each for each in searches[chosen[0]] if all(each in s for s in searches.values())]
        if not ids:
            raise InputError(f"no problem was run by all of {' '.join(chosen)}")
        arms = {arm: [found[each] for each in ids] for arm, found in searches.items()}
        return replace(first, ids=[problem for problem, _ in ids], arms=arms)

    def request_of(self, arm: str) -> str | None:
        return self.request if isinstance(self.request, str) else self.request.get(arm)

    def save(self, folder: Path) -> Path:
        name = digest({"request": self.request, "ids": self.ids})[:8]
        path = folder / f"comparison-{name}-{len(self.ids)}.json"
        write_json(path, self.as_json(), indent=None)
        return path

    def traces(self) -> dict[Arm, list[Trace]]:
        return {Arm.parse(arm, ""): traces for arm, traces in self.arms.items()}


_Parts = Sequence[tuple[Path, Comparison]]


def _complete(arms: Sequence[str], parts: _Parts) -> list[str]:
    """The arms that ran on every problem."""
    ran = {arm: {i for _, part in parts if arm in part.arms for i in part.ids} for arm in arms}
    problems = set().union(*ran.values())
    if complete := [arm for arm in arms if ran[arm] == problems]:
        return complete
    raise InputError(f"no arm ran on every problem; give --arm for some of {' '.join(arms)}")


def _searches(arm: str, parts: _Parts) -> dict[tuple[str, int], Trace]:
    """An arm's traces by problem. A data file may repeat an id, so each repeat is numbered."""
    own = [(path, part) for path, part in parts if arm in part.arms]
    searches: dict[tuple[str, int], Trace] = {}
    for path, part in own:
        if part.request_of(arm) != own[0][1].request_of(arm):
            raise InputError(f"{path} and {own[0][0]} differ in their options")
        seen: Counter[str] = Counter()
        for problem, trace in zip(part.ids, part.arms[arm], strict=True):
            seen[problem] += 1
            if (problem, seen[problem]) in searches:
                raise InputError(f"problem {problem} is in more than one of the files for {arm}")
            searches[problem, seen[problem]] = trace
    return searches
