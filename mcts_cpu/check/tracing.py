"""The released path of `mcts_cpu.check.symbolic.tracing`."""

from mcts_cpu.check.symbolic.tracing import *  # noqa: F403
