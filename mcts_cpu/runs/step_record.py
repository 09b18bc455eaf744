"""What the model wrote and the programs printed for one problem, kept so as to be paid for once."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mcts_cpu.files import naming_failures


class Entry(NamedTuple):
    reply: list[Any]
    seconds: list[float]
    """Its share of the time when it was written: by the wall clock, and inside the model."""


class StepRecord:
    """Without a path it is kept in memory alone."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._entries: dict[str, Entry] = {}
        if path and path.exists():
            for line in path.read_bytes().splitlines():
                checksum, _, data = line.partition(b" ")
                # A damaged line only costs the time to write its step again.
                if checksum == _checksum(data):
                    with suppress(ValueError, TypeError):
                        key, *entry = json.loads(data)
                        self._entries[key] = Entry(*entry)

    def get(self, key: str) -> Entry | None:
        return self._entries.get(key)

    def add(self, key: str, entry: Entry) -> None:
        self._entries[key] = entry
        if self._path:
            data = json.dumps([key, *entry], separators=(",", ":")).encode()
            with naming_failures(self._path):
                self._path.parent.mkdir(exist_ok=True)
                with self._path.open("ab") as file:
                    # The line break comes first, in case a kill cut the last line short.
                    file.write(b"\n" + _checksum(data) + b" " + data)


def _checksum(data: bytes) -> bytes:
    return b"%08x" % zlib.crc32(data)
