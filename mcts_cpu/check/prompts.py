"""The released path of `mcts_cpu.check.judging.prompts`."""

from mcts_cpu.check.judging.prompts import *  # noqa: F403
