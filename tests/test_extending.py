"""The manual's examples of extending the search run as they are printed."""

import re
import subprocess
import sys
from dataclasses import make_dataclass

import click
import pytest
from paths import ROOT

from mcts_cpu import InputError, Solver, strategies
from mcts_cpu.cli.options import flags
from mcts_cpu.core.options import Options, option
from mcts_cpu.core.plugins import names_in


def example(page, containing):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    [block] = [block for block in blocks if containing in block]
    return block


def test_a_toy_problem_is_searched_with_no_model(capsys):
    exec(example("usage.md", "class Reach"), {})
    steps = capsys.readouterr().out.split()
    value = 1
    for step in steps:
        value = value + 3 if step == "+3" else value * 2
    assert value == 19


def test_a_strategy_of_ones_own_is_handed_to_the_solver():
    names = {}
    exec(example("architecture.md", "class Shortest"), names)
    solution = Solver("stub", strategy=names["Shortest"], iterations=5).solve("Why?")
    lengths = [len(each.rollout.leaf.state.solution) for each in solution.history]
    assert (solution.independent_rollouts, len(solution.solution)) == (5, min(lengths))


@pytest.mark.slow
def test_a_route_and_a_strategy_are_one_new_file_each(tmp_path, tiny_model):
    for name, containing in ("brief", "def prompt"), ("shortest", "class Shortest"):
        (tmp_path / f"{name}.py").write_text(example("architecture.md", containing))
    program = f"""
from mcts_cpu import strategies
from mcts_cpu.policy import routes
for package in strategies, routes:
    package.__path__.append({str(tmp_path)!r})
from mcts_cpu import Solver
options = dict(routes="brief", strategy="shortest", iterations=2, max_rollout_tokens=4, threads=1)
solution = Solver({str(tiny_model)!r}, **options).solve("Why?")
print(solution.independent_rollouts, "briefly" in solution.tree.state)
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT).split() == [
        b"2",
        b"True",
    ]
    assert "shortest" not in names_in(strategies)


def test_one_field_gives_an_option_its_flag_help_default_and_range():
    fields = [("beam_width", int, option(3, "Paths kept.", at_least=1))]
    group = make_dataclass("Group", fields, bases=(Options,))
    [flag] = click.command()(flags(group)(lambda: None)).params
    assert (flag.opts, flag.default) == (["--beam-width"], 3)
    assert flag.help == "Paths kept.  [default: 3]"
    with pytest.raises(InputError, match="--beam-width must be a whole number, at least 1"):
        group(0)
