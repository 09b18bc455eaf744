"""A baseline: independent samples, one vote each."""

from mcts_cpu.search.strategy import Reward, Strategy
from mcts_cpu.search.vote import Vote


def make(_reward: Reward | None) -> Strategy:
    return Vote(starts_greedy=False)
