"""Runs a model's Python in a WebAssembly sandbox, and nowhere else."""

from mcts_cpu.programs.sandbox import is_timeout, require_sandbox, run_program, start_program

__all__ = ["is_timeout", "require_sandbox", "run_program", "start_program"]
