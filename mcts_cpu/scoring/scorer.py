"""The process in which math_verify runs, since an answer such as 9^9^9^9 hangs it."""

from mcts_cpu.core.worker import Worker, WorkerDied, module_command
from mcts_cpu.limits import SYMPY_SECONDS

ScorerError = WorkerDied
scorer = Worker("the answer scorer", module_command("mcts_cpu.scoring.worker"), SYMPY_SECONDS)
