"""`python -m mcts_cpu.run`, the same as `python -m mcts_cpu run`."""

from mcts_cpu.cli.commands.run import command
from mcts_cpu.cli.main import main

if __name__ == "__main__":
    main(command)
