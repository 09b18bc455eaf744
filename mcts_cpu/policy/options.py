"""How steps are written."""

import math
from dataclasses import dataclass, replace
from typing import Any

from mcts_cpu.errors import InputError
from mcts_cpu.limits import require_choice, require_number, require_unicode

PROMPT_STYLES = ("chat", "few-shot")
SAMPLING = {"temperature": 0.7, "top_k": 40, "top_p": 0.95}
"""For a model whose makers recommend none."""


@dataclass(frozen=True, kw_only=True)
class PolicyOptions:
    """None leaves a setting to the model and its prompt style."""

    temperature: float | None = None
    top_k: int | None = None
    top_p: float | None = None
    seed: int = 0
    max_depth: int = 20
    """The most steps in a solution. The last of them is a forced answer."""
    max_rollout_tokens: int | None = None
    """The length of a solution at which its answer is forced."""
    prompt_style: str | None = None
    system_prompt: str | None = None
    thinking: str | int = "off"
    """Either "off" or "on", or the most tokens of a thought."""

    def __post_init__(self) -> None:
        require_number("temperature", self.temperature, above=0, at_most=100)
        require_number("top-k", self.top_k, whole=True, at_least=1, at_most=200)
        require_number("top-p", self.top_p, above=0, at_most=1)
        require_number("seed", self.seed, whole=True, at_least=0)
        require_number("max-depth", self.max_depth, whole=True, at_least=1, at_most=200)
        require_number("max-rollout-tokens", self.max_rollout_tokens, whole=True, at_least=1)
        require_choice("prompt-style", self.prompt_style, PROMPT_STYLES)
        require_unicode("--system-prompt", self.system_prompt or "")
        object.__setattr__(self, "thinking", _read_thinking(self.thinking))

    @property
    def thought_tokens(self) -> float:
        budgets: dict[str | int, float] = {"off": 0, "on": math.inf}
        return budgets[self.thinking] if self.thinking in budgets else int(self.thinking)

    def with_defaults(self, **defaults: Any) -> "PolicyOptions":
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return replace(self, **unset)


def _read_thinking(given: object) -> str | int:
    word = str(given).strip().lower()
    word = {"false": "off", "true": "on"}.get(word, word)
    if word.isdecimal():
        return int(word) or "off"
    if word not in ("off", "on"):
        raise InputError(f"--thinking must be off, on or a number of tokens, not {given!r}")
    return word
