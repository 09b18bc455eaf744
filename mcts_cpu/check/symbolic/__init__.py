"""The checking method that needs no model."""

from mcts_cpu.check.symbolic.method import check_symbolic

__all__ = ["check_symbolic"]
