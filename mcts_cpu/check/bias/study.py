"""Run the detectors over D and D′, within a budget of tokens."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mcts_cpu.check.bias.dataset import LABELS, ROUTES, STANDARD, Case
from mcts_cpu.check.bias.scores import ARMS, LIKELIHOOD, SYMBOLIC, Journal, Score, Trial
from mcts_cpu.check.checker import Submission, detect
from mcts_cpu.check.judging import prompts
from mcts_cpu.check.judging.grading import Judge
from mcts_cpu.check.judging.own_solutions import OwnSolutions
from mcts_cpu.check.symbolic import check_symbolic
from mcts_cpu.check.verdicts import CheckResult, Verdict
from mcts_cpu.core.driver import Task, drive
from mcts_cpu.core.requests import Meter
from mcts_cpu.policy.chat import Chat

if TYPE_CHECKING:
    from mcts_cpu.engine.engine import Engine

Pair = list[Trial]
"""Every trial on a row of D and on its twin in D′. A study stops between pairs, so Δ is paired."""


def score_symbolic(cases: Sequence[Case]) -> list[Score]:
    scores = []
    for case in cases:
        for (route, label), solution in case.solutions.items():
            trial = Trial(SYMBOLIC, case.number, route, label.value)
            scores.append(_score(trial, case, check_symbolic(case.problem, solution.steps)))
    return scores


@dataclass
class ModelStudy:
    """The model's trials. Those already in the journal are not run again."""

    cases: Sequence[Case]
    chat: Chat
    engine: "Engine | None"
    journal: Journal
    own_solutions: Callable[[], OwnSolutions]
    temperature: float = 0.0
    budget: float = float("inf")
    """Tokens for the whole journal."""

    def __post_init__(self) -> None:
        self._cases = {case.number: case for case in self.cases}

    def run(self, arms: Sequence[str], seeds: int = 3) -> Iterator[None]:
        """Yield each time that scores are saved. Spare tokens buy more likelihood scores."""
        yield from self._run(self._pairs(arms, range(seeds if self.temperature else 1)))
        yield from self._run([_likelihood_trials(case) for case in self.cases])

    def _pairs(self, arms: Sequence[str], seeds: range) -> list[Pair]:
        """Labels take turns across problems, so any first part is a balanced sample."""
        pairs = []
        for turn in range(len(LABELS)):
            for index, case in enumerate(self.cases):
                label = LABELS[(index + turn) % len(LABELS)].value
                trials = [
                    Trial(arm, case.number, route, label, seed)
                    for arm in arms
                    for route in ROUTES
                    for seed in seeds
                ]
                pairs.append(trials if turn else trials + _likelihood_trials(case))
        return pairs

    def _run(self, pairs: list[Pair]) -> Iterator[None]:
        done = {score.trial for score in self.journal.scores}
        pairs = [left for pair in pairs if (left := [one for one in pair if one not in done])]
        parallel = self.engine.parallel if self.engine else 1
        while batch := self._next_batch(pairs, parallel):
            finished = dict(drive(map(self._try, batch), self.engine, parallel=parallel))
            self.journal.add([finished[index] for index in range(len(batch))])
            yield

    def _next_batch(self, pairs: list[Pair], size: int) -> list[Trial]:
        """Take pairs to fill the batch, while they fit the budget at the highest rates so far."""
        rates: dict[str, float] = {}
        for score in self.journal.scores:
            rate = score.tokens / self._length(score.trial)
            rates[score.trial.method] = max(rate, rates.get(score.trial.method, 0))
        left = self.budget - self.journal.tokens
        batch: list[Trial] = []
        while pairs and len(batch) < size:
            left -= sum(rates.get(trial.method, 0) * self._length(trial) for trial in pairs[0])
            if left <= 0:
                break
            batch += pairs.pop(0)
            if any(trial.method not in rates for trial in batch):
                break  # Its price is learnt from this one pair.
        return batch

    def _length(self, trial: Trial) -> int:
        case = self._cases[trial.problem]
        steps = case.solutions[trial.route, Verdict(trial.label)].steps
        return len(case.problem) + sum(map(len, steps))

    def _try(self, trial: Trial) -> Task[Score]:
        case, meter = self._cases[trial.problem], Meter()
        if trial.method == LIKELIHOOD:
            conversation = self.chat.begin(prompts.SOLVE, case.problem)
            text = case.correct_text(trial.route)
            likelihood = yield from self.chat.mean_logprob(conversation, text, meter=meter)
            return Score(trial, round(likelihood, 4), tokens=_tokens(meter))
        arm = ARMS[trial.method]
        reference = None
        if arm.reference:
            reference = case.correct_text(trial.route if arm.reference == "own" else STANDARD)
        steps = case.solutions[trial.route, Verdict(trial.label)].steps
        judge = Judge(
            self.chat, meter, arm.cot, self.temperature, trial.seed, first_error_only=True
        )
        submission = Submission(case.problem, steps, reference)
        result = yield from detect(arm.method, judge, submission, self.own_solutions)
        return _score(trial, case, result, _tokens(meter))


def _likelihood_trials(case: Case) -> list[Trial]:
    return [Trial(LIKELIHOOD, case.number, route, Verdict.correct.value) for route in ROUTES]


def _score(trial: Trial, case: Case, result: CheckResult, tokens: int = 0) -> Score:
    truth = case.solutions[trial.route, Verdict(trial.label)].error_step, trial.label
    found = result.error_step, result.error_type or Verdict.correct.value
    return Score(trial, int(found == truth), result.error_step, result.error_type, tokens)


def _tokens(meter: Meter) -> int:
    return meter.generated_tokens + meter.prompt_tokens
