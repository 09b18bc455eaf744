"""Threads give way to other programs."""

import subprocess
import sys

import pytest

from mcts_cpu.engine import threads
from mcts_cpu.engine.threads import Threads, Usage


@pytest.mark.parametrize(
    ("most", "cpus", "taken", "counts"),
    [
        (2, 2, [0.1, 0.7, 1.0, 0.0], [2, 1, 1, 2]),
        (2, 2, [2.0], [1]),
        (4, 8, [1.0, 4.0, 6.0], [4, 4, 2]),
        (6, 2, [0.0], [6]),
    ],
)
def test_each_busy_processor_takes_a_thread_away(monkeypatch, most, cpus, taken, counts):
    now = Usage(0, 0, cpus)
    monkeypatch.setattr(threads, "usage", lambda: now)
    monkeypatch.setattr("time.monotonic", lambda: now.now)
    team, found = Threads(most), []
    for share in taken:
        now = Usage(now.now + 2, now.by_others + 2 * share, cpus)
        found.append(team.count())
    assert found == counts


@pytest.mark.slow
def test_another_programs_work_is_seen():
    before = threads.usage()
    spin = "import time\nwhile time.process_time() < 0.5: pass"
    subprocess.run([sys.executable, "-c", spin], check=True)
    assert threads.usage().by_others - before.by_others > 0.3
