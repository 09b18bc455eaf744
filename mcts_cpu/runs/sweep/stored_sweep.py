"""A sweep read back from its folder, whether or not it has finished."""

from pathlib import Path

from mcts_cpu.errors import InputError
from mcts_cpu.runs.records import Json
from mcts_cpu.runs.run_folder import RunFolder, parse
from mcts_cpu.runs.stored_run import StoredRun, changed_options
from mcts_cpu.runs.sweep.pace import common_count
from mcts_cpu.runs.sweep.rows import rows_of

STATE_FILE = "sweep.json"

_STATE = {"cells?": [str], "axes?": [str], "iterations?": [range(1, 2**53)]}


class StoredSweep:
    """A folder that does not state its grid has a row for each run, at that run's own budget."""

    def __init__(self, path: Path) -> None:
        self.path = path
        state = parse((path / STATE_FILE).read_bytes(), path / STATE_FILE, _STATE)
        inside = {file.parent.name: file.parent for file in sorted(path.glob("*/run.json"))}
        cells = [inside[name] for name in state.get("cells", inside) if name in inside]
        self.runs = [StoredRun(cell) for cell in cells if RunFolder(cell).records()]
        if not self.runs:
            raise InputError(f"{path} holds no finished problem yet")
        axes = state.get(
            "axes", [name for name in changed_options(self.runs) if name != "iterations"]
        )
        count = common_count(
            [(run.header["n"], {record["index"] for record in run.records}) for run in self.runs]
        )
        self.rows = [
            row
            for run in (self.runs if count else [])
            for row in rows_of(
                RunFolder(run.path),
                {name: run.summary["options"].get(name) for name in axes},
                _budgets(state, run.header["options"]["iterations"]),
                count,
            )
        ]
        """On the problems that all the runs have finished."""

    @staticmethod
    def is_at(path: Path) -> bool:
        return (path / STATE_FILE).is_file()


def _budgets(state: Json, most: int) -> list[int]:
    return sorted({min(budget, most) for budget in [*state.get("iterations", []), most]})
