"""The formats of the prompt styles: how a problem is put to a model, and where its steps end."""

import re
from collections.abc import Callable
from dataclasses import dataclass

_WORKED_EXAMPLES = r"""Problem: A rectangle has sides $9$ and $7$. What is its area?
Solution:
The area is 9 * 7 = 63.
The answer is $\boxed{63}$.

Problem: Solve $4x + 7 = 10$.
Solution:
We have 4x = 10 - 7 = 3, so x = 3/4.
The answer is $\boxed{\frac{3}{4}}$.

Problem: Nia has 17 shells and finds 31 more. She shares them equally among 4 jars. How many shells go in each jar?
Solution:
Nia has 17 + 31 = 48 shells.
Each jar gets 48 / 4 = 12 shells.
The answer is $\boxed{12}$.

Problem: A baker makes 84 rolls and sells 59 of them. How many rolls are left?
Solution:
The baker has 84 - 59 = 25 rolls left.
The answer is $\boxed{25}$.

"""  # noqa: E501

_OPENS_DISPLAY = re.compile(r"(?<!\\)\\\[|\\begin\{")
_CLOSES_DISPLAY = re.compile(r"(?<!\\)\\\]|\\end\{")
_MATHS = re.compile(
    r"\$\$.*?\$\$|\$[^$\n]*\$|\\\(.*?\\\)|(?<!\\)\\\[.*?\\\]|\\begin\{(\w+\*?)\}.*?\\end\{\1\}",
    re.DOTALL,
)
_HEADING = re.compile(
    r"^[ \t]*(?:#+ .*|(?:[0-9]+\. |[-*] )?\*\*[^*\n]*\*\*[:.]?|[-*_]{3,})[ \t]*$", re.MULTILINE
)
_BLANK_LINE_AT_END = re.compile(r"\n[ \t]*\n[ \t]*\Z")  # One token may hold the next indent too.

# Later steps take several short paragraphs, so that tokens run out before --max-depth does.
_EARLY_STEPS = 10
_LATE_STEP_CHARACTERS = 400

_LOOP_CHARACTERS = 120
_LOOP_PROBE = 20
_ECHO_CHARACTERS = 240


def few_shot_prompt(instructions: str, problem: str) -> str:
    heading = f"{instructions}\n\n" if instructions else ""
    return f"{heading}{_WORKED_EXAMPLES}Problem: {problem}\nSolution:\n"


def ends_line(text: str, _depth: int) -> bool:
    return "\n" in text.lstrip()


def ends_paragraph(text: str, depth: int) -> bool:
    """A step has words of its own, and does not stop at a heading, a lead-in or in a formula."""
    if not _BLANK_LINE_AT_END.search(text[-80:]):
        return False
    if depth >= _EARLY_STEPS and len(text) < _LATE_STEP_CHARACTERS:
        return False
    last_line = text.rstrip().rpartition("\n")[2]
    if last_line.rstrip("*_").endswith(":") or _HEADING.fullmatch(last_line):
        return False
    is_in_display = len(_OPENS_DISPLAY.findall(text)) > len(_CLOSES_DISPLAY.findall(text))
    if is_in_display or text.count("$$") % 2 or text.count("```") % 2:
        return False
    return any(map(str.isalnum, _HEADING.sub("", _MATHS.sub("", text))))


def is_looping(text: str) -> bool:
    """Whether a text ends in one passage three times running, or in a long one for the third time.

    Sound working repeats phrases and formulas too, but with something new between them.
    """
    if len(text) < _LOOP_CHARACTERS:
        return False
    if text.count(text[-_ECHO_CHARACTERS:]) >= 3:
        return True
    end = len(text) - 1
    while (start := text.rfind(text[-_LOOP_PROBE:], -_ECHO_CHARACTERS - _LOOP_PROBE, end)) >= 0:
        period = len(text) - _LOOP_PROBE - start
        span = max(3 * period, _LOOP_CHARACTERS)
        if span <= len(text) and text[-span:-period] == text[period - span :]:
            return True
        end = start + _LOOP_PROBE - 1
    return False


@dataclass(frozen=True, kw_only=True)
class Format:
    ends_step: Callable[[str, int], bool]
    """Whether a text is a whole step, after so many others."""
    separator: str
    ends_at_box: bool
    """Chat models also box blanks and partial results, so only their end of text is final."""
    answer_tokens: int
    """The most that a forced answer may take."""
    system_prompt: str
    max_rollout_tokens: int


FORMATS = {
    "chat": Format(
        ends_step=ends_paragraph,
        separator="\n\n",
        ends_at_box=False,
        answer_tokens=48,
        system_prompt="Solve the problem step by step, and end with the final answer in \\boxed{}.",
        max_rollout_tokens=1536,
    ),
    "few-shot": Format(
        ends_step=ends_line,
        separator="\n",
        ends_at_box=True,
        answer_tokens=24,
        system_prompt="",
        max_rollout_tokens=96,
    ),
}
