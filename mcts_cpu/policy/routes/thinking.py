"""Prose, after a thought that the prompt asks for."""

from mcts_cpu.core.state import Prompt
from mcts_cpu.policy.routes.prose import next_step as next_step
from mcts_cpu.policy.writer import Writer


def prompt(writer: Writer, problem: str) -> Prompt:
    return writer.prompt(problem, thinking=True)
