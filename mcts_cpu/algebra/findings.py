"""What is found out about a line."""

from typing import NamedTuple


class Finding(NamedTuple):
    kind: str
    """`correct`, `wrong`, `incomplete`, or `carried` for a line that follows from a wrong one."""
    evidence: str = ""
    is_proven: bool = True

    @property
    def is_error(self) -> bool:
        return self.kind in ("wrong", "incomplete")


CORRECT = Finding("correct")
EQUIVALENT = Finding("correct", "equivalent to the line above")
CARRIED = Finding("carried", "follows from a line that is wrong")
