#!/usr/bin/env python3
"""Download a model: the same as `python -m mcts_cpu models download [NAME] [--quant TYPE]`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

    from mcts_cpu.cli.commands.models import download
    from mcts_cpu.cli.main import main

    main(download)
