#!/usr/bin/env python3
"""Run a grid of options: the same as `python -m mcts_cpu sweep`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

    from mcts_cpu.cli.commands.sweep import command
    from mcts_cpu.cli.main import main

    main(command)
