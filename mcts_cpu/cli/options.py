"""Options that several commands share. Their ranges are checked where they are used."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def bundle(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several click options as one decorator."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


engine_options: Callable[[Any], Any] = bundle(
    click.option(
        "--model",
        default="auto",
        show_default=True,
        help="A catalogue name, a .gguf file, ollama:NAME[:TAG], owner/repo[:file.gguf] or a "
        "folder of safetensors.",
    ),
    click.option("--quant", help="Quantization of a converted model, such as Q4_K_M or Q8_0."),
    click.option("--threads", type=int, help="[default: the performance cores available]"),
    click.option("--gpu-layers", default=0, show_default=True, help="Layers on a GPU; -1 for all."),
    click.option("--ctx", type=int, help="Most tokens of a prompt and its reply.  [default: 4096]"),
    click.option("--parallel", type=int, help="Rollouts or rows decoded in one batch."),
    click.option("--cache-tokens", type=int, help="Size of the KV cache that all paths share."),
    click.option("--cache-type", default="f16", show_default=True, help="f16 or q8_0."),
)

search_options: Callable[[Any], Any] = bundle(
    click.option(
        "--strategy",
        default="mcts",
        show_default=True,
        help="mcts, or a blind baseline: greedy or majority.",
    ),
    click.option("--c", type=float, help="UCB1's weight on exploration.  [default: 1.4]"),
    click.option("--max-children", type=int, help="Most steps tried from one node.  [default: 5]"),
    click.option(
        "--widening/--no-widening",
        default=None,
        help="Let a node's children grow with the root of its visits.  [default: on]",
    ),
    click.option(
        "--sampled-rollouts/--no-sampled-rollouts",
        default=None,
        help="Sample all the steps of a rollout, not only its first.  [default: off]",
    ),
    click.option("--max-depth", type=int, help="Most steps in a solution.  [default: 20]"),
    click.option("--max-tokens", type=int, help="Most tokens generated for one problem."),
    click.option(
        "--max-rollout-tokens",
        type=int,
        help="Length at which a solution's answer is forced.  [default: by prompt style]",
    ),
    click.option(
        "--early-stop/--no-early-stop",
        default=None,
        help="End a problem once its answer is verified or safe.  [default: on for mcts]",
    ),
    click.option(
        "--repair/--no-repair",
        default=None,
        help="Mend false arithmetic in each new step.  [default: on for a blind mcts]",
    ),
    click.option("--temperature", type=float, help="Of sampled steps.  [default: the model's]"),
    click.option("--top-k", type=int, help="Sample among these tokens.  [default: the model's]"),
    click.option("--top-p", type=float, help="Nucleus of the tokens.  [default: the model's]"),
    click.option("--seed", default=0, show_default=True, help="Seeds sampling and --shuffle."),
    click.option("--prompt-style", help="chat or few-shot.  [default: the model's]"),
    click.option("--system-prompt", help="Replaces the model's instructions."),
    click.option(
        "--thinking",
        metavar="off|on|TOKENS",
        help="Let the model think before it answers, for so many tokens.  [default: off]",
    ),
)
