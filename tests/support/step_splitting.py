"""Cuts a finished solution where a rollout would have."""

from mcts_cpu.policy.formats import FORMATS


def split(pieces, style):
    """`pieces` are a text's characters or its tokens."""
    steps = [""]
    for piece in pieces:
        steps[-1] += piece
        if FORMATS[style].ends_step(steps[-1], len(steps) - 1):
            steps.append("")
    return [step for step in steps if step]
