"""A model grades a solution step by step, alone or against a reference."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mcts_cpu.check.judging import prompts
from mcts_cpu.check.verdicts import CheckResult, StepVerdict, Verdict, as_question
from mcts_cpu.core.driver import Task
from mcts_cpu.core.requests import Meter
from mcts_cpu.policy.chat import Chat, Conversation

_LINE_TOKENS = 96
_BEFORE_AN_ERROR = [
    Verdict.correct,
    Verdict.calculation,
    Verdict.reference,
    Verdict.missing_step,
    Verdict.hallucination,
]
_AFTER_AN_ERROR = [*_BEFORE_AN_ERROR, Verdict.secondary]


@dataclass(frozen=True)
class Judge:
    """A model at work on one solution."""

    chat: Chat
    meter: Meter
    cot: bool = False
    """Reason before each verdict."""
    temperature: float = 0.0
    seed: int = 0
    first_error_only: bool = False
    """Stop at the first error, without explaining it. The same error, for fewer tokens."""
    on_stage: Callable[[str, str], None] | None = None

    @property
    def sampling(self) -> dict[str, Any]:
        """The keywords that every request to the model takes."""
        return {"meter": self.meter, "temperature": self.temperature, "seed": self.seed}

    def write(
        self, conversation: Conversation, cue: str, stop: str = "\n", max_tokens: int = _LINE_TOKENS
    ) -> Task[tuple[str, Conversation]]:
        """What the model says after the cue. However it ended, the reply goes on at a new line."""
        conversation = conversation.then(cue)
        text = yield from self.chat.write(
            conversation, max_tokens=max_tokens, stop=stop, **self.sampling
        )
        return text, conversation.then(f" {text}\n")

    def show(self, title: str, text: str) -> None:
        if self.on_stage:
            self.on_stage(title, text)


def grade(
    judge: Judge,
    problem: str,
    steps: Sequence[str],
    reference: str | None = None,
    settled: Mapping[int, StepVerdict] | None = None,
) -> Task[CheckResult]:
    """Give each step a verdict. Those in `settled`, by step number, are told to the model."""
    conversation = judge.chat.begin(
        prompts.grading_instructions(cot=judge.cot, with_reference=bool(reference)),
        prompts.solution_message(problem, steps, reference),
    )
    graded: list[StepVerdict] = []
    for number, text in enumerate(steps, 1):
        erred = any(step.verdict.is_error for step in graded)
        if erred and judge.first_error_only:
            step = StepVerdict(text, Verdict.unchecked)
        elif settled and number in settled:
            step = settled[number]
            conversation = conversation.then(_verdict_line(number, step) + "\n")
        else:
            options = _AFTER_AN_ERROR if erred else _BEFORE_AN_ERROR
            step, conversation = yield from _grade_step(judge, conversation, number, text, options)
        graded.append(step)
    judge.show("Grading", "\n".join(_verdict_line(n, step) for n, step in enumerate(graded, 1)))
    return CheckResult(tuple(map(_worded, graded)))


def _worded(step: StepVerdict) -> StepVerdict:
    is_suspected = step.certainty == "suspected"
    return replace(step, evidence=as_question(step.evidence)) if is_suspected else step


def _grade_step(
    judge: Judge, conversation: Conversation, number: int, text: str, options: Sequence[Verdict]
) -> Task[tuple[StepVerdict, Conversation]]:
    evidence = ""
    if judge.cot:
        cue = prompts.REASONING_CUE.format(number=number)
        evidence, conversation = yield from judge.write(conversation, cue)
    cue = prompts.VERDICT_CUE.format(number=number)
    index, conversation = yield from judge.chat.choose(
        conversation.then(cue), [f" {option.value}" for option in options], **judge.sampling
    )
    verdict = options[index]
    if verdict.is_error and not judge.cot and not judge.first_error_only:
        evidence, conversation = yield from judge.write(conversation, prompts.EVIDENCE_CUE)
    else:
        conversation = conversation.then("\n")
    return StepVerdict(text, verdict, evidence), conversation


def _verdict_line(number: int, step: StepVerdict) -> str:
    line = f"{prompts.VERDICT_CUE.format(number=number)} {step.verdict.value}"
    return f"{line}{prompts.EVIDENCE_CUE} {step.evidence}" if step.evidence else line
