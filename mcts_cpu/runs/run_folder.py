"""A run's folder, written so that a kill at any moment loses no finished problem.

docs/formats.md describes the files.
"""

import json
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mcts_cpu.errors import InputError
from mcts_cpu.files import append, naming_failures, write_json
from mcts_cpu.runs import shapes
from mcts_cpu.runs.records import Json, Outcome

FORMAT_VERSION = 1
DEFAULT_RUNS = Path("results", "runs")

_LEAST_FREE_BYTES = 20_000_000


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._header = path / "run.json"
        self._records = path / "problems.jsonl"
        self._summary = path / "summary.json"

    @classmethod
    def new(cls, prefix: str = "") -> "RunFolder":
        name = f"{prefix}{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        return cls(DEFAULT_RUNS / name)

    def header(self) -> Json | None:
        """What the run was started with, or None if it has not been."""
        if not self._header.exists():
            return None
        header = parse(self._header.read_bytes(), self._header, {})
        if header.get("format_version") != FORMAT_VERSION:
            raise InputError(
                f"{self._header} is not in a format that this version of mcts_cpu reads"
            )
        shapes.require(header, shapes.HEADER, self._header)
        return header

    def records(self) -> list[Json]:
        """The finished problems, in the order in which they ended. A repeated one counts once."""
        if not self._records.exists():
            return []
        *lines, _half_written = self._records.read_bytes().split(b"\n")
        records = (
            parse(line, f"{self._records}, line {number}", shapes.record)
            for number, line in enumerate(lines, 1)
            if line.strip()
        )
        return list({record["index"]: record for record in records}.values())

    def tree(self, record: Json) -> Json:
        path = self._tree_path(record)
        return parse(path.read_bytes(), path, lambda tree: shapes.tree(tree, record))

    def summary(self) -> Json | None:
        path = self._summary
        return parse(path.read_bytes(), path, {}) if path.exists() else None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the folder against other processes, having checked that it can be written."""
        if not self._header.exists() and (self._records.exists() or self._summary.exists()):
            raise InputError(f"{self.path} holds files that are not a run's; choose another --out")
        is_new = not self.path.exists()
        with naming_failures(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            if shutil.disk_usage(self.path).free < _LEAST_FREE_BYTES:
                raise InputError(f"cannot write {self.path}: the disk is full")
            lock = FileLock(self.path / "run.lock", timeout=0)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(f"another process is running in {self.path}") from None
        try:
            yield
        finally:
            lock.release()
            if is_new and not self._header.exists():
                with suppress(OSError):
                    Path(lock.lock_file).unlink(missing_ok=True)
                    self.path.rmdir()

    def begin(self, header: Json) -> None:
        """Start or resume: store the header, and drop what an earlier stop left half done."""
        write_json(self._header, {"format_version": FORMAT_VERSION} | header)
        with naming_failures(self.path):
            (self.path / "trees").mkdir(exist_ok=True)
            for half_written in [
                *self.path.glob(".*.partial"),
                *self.path.glob("trees/.*.partial"),
            ]:
                half_written.unlink()
            self._summary.unlink(missing_ok=True)
            with self._records.open("a+b") as file:
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)

    def add(self, outcome: Outcome) -> None:
        """The line comes last, so a problem that has one has its tree too."""
        write_json(self._tree_path(outcome.record), outcome.tree, indent=None)
        with naming_failures(self._records):
            append(self._records, [json.dumps(outcome.record, ensure_ascii=False) + "\n"])

    def write_summary(self, summary: Json) -> None:
        write_json(self._summary, summary)

    def _tree_path(self, record: Json) -> Path:
        # Named by position, since an id is the user's text.
        return self.path / "trees" / f"{record['index']:05d}.json"


def parse(data: bytes, where: Path | str, shape: object) -> Json:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InputError(f"{where} is damaged: it is not a JSON object")
    shapes.require(value, shape(value) if callable(shape) else shape, where)
    return value
