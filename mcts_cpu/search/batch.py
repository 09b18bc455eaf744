"""The room that searches have left in the batch which they share."""

import math

from mcts_cpu.core.driver import T, Task


class Batch:
    """Each problem holds one row. The last problems of a run take up the rows that fall free."""

    def __init__(self, rows: float = math.inf) -> None:
        self.free = rows

    def hold(self, task: Task[T]) -> Task[T]:
        """Keep a row from now, and not only from its start, until the task ends."""
        self.free -= 1

        def held() -> Task[T]:
            try:
                return (yield from task)
            finally:
                self.free += 1

        return held()
