"""A run read back from its folder, whether or not it has finished."""

from collections.abc import Sequence
from pathlib import Path

from mcts_cpu.errors import InputError
from mcts_cpu.runs.records import Json
from mcts_cpu.runs.run_folder import RunFolder
from mcts_cpu.runs.summary import summarize


class StoredRun:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._folder = RunFolder(path)
        header = self._folder.header()
        if header is None:
            cause = "it has no run.json" if path.is_dir() else "there is no such folder"
            if inner := min(path.glob("*/run.json"), default=None):
                cause = f"name the runs inside it, such as {inner.parent}"
            raise InputError(f"{path} is not a run's folder: {cause}")
        self.header = header
        records = self._folder.records()
        if not records:
            raise InputError(f"{path} holds no finished problem yet")
        self.summary = summarize(header, records)
        self.records = sorted(records, key=lambda record: record["index"])

    def tree(self, record: Json) -> Json:
        return self._folder.tree(record)


def changed_options(runs: Sequence[StoredRun]) -> dict[str, list[object]]:
    options = [run.summary["options"] for run in runs]
    names = dict.fromkeys(name for each in options for name in each)
    values = {name: [each.get(name) for each in options] for name in names}
    return {name: row for name, row in values.items() if any(value != row[0] for value in row)}


def path_to(nodes: list[Json], number: int) -> list[int]:
    """The numbers of the steps that lead to a node, from the first step to the node itself."""
    path = []
    while number:
        path.append(number)
        number = nodes[number]["parent"]
    return path[::-1]


def working_in(nodes: list[Json], path: list[int]) -> dict[int, str]:
    """The text of each step of a path that the checker can read: no thought, and no program."""
    unread = {"thought", "route", "programs"}
    return {n: nodes[n]["text"].strip() for n in path if not unread & nodes[n].keys()}
