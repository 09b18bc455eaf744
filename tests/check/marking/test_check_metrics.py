import pytest

from mcts_cpu.check.marking.metrics import Label, Share, measure
from mcts_cpu.check.verdicts import CheckResult, StepVerdict, Verdict


def result(*verdicts):
    return CheckResult(tuple(StepVerdict("", Verdict(verdict)) for verdict in verdicts))


def test_a_hit_needs_the_step_and_the_type_together():
    labels = [Label(2, "calculation")] * 3 + [Label(1, "reference"), Label(None), Label(None)]
    results = [
        result("correct", "calculation"),
        result("correct", "reference"),
        result("calculation", "secondary"),
        result("reference"),
        result("unchecked"),
        result("hallucination"),
    ]
    metrics = measure(labels, results)
    assert metrics.accuracy == Share(3, 6)
    assert metrics.by_type == {"calculation": Share(1, 3), "reference": Share(1, 1)}
    assert metrics.false_alarms == Share(1, 2)
    assert metrics.located == Share(3, 4)
    assert metrics.f1 == pytest.approx(0.6)


def test_a_label_without_a_type_is_matched_by_its_step():
    metrics = measure([Label(1), Label(1)], [result("reference"), result("correct")])
    assert (metrics.accuracy, metrics.by_type, metrics.f1) == (Share(1, 2), {}, None)


def test_a_row_that_could_not_be_checked_is_a_miss_but_no_false_alarm():
    metrics = measure([Label(None), Label(1)], [None, None])
    assert (metrics.accuracy, metrics.false_alarms, metrics.f1) == (Share(0, 2), Share(0, 1), 0)
