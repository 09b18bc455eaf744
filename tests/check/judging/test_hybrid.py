"""Which of proof, the final answer and the model has the say."""

import pytest
from scripted_chat import ScriptedChat

from mcts_cpu.check.judging import prompts
from mcts_cpu.check.judging.grading import Judge
from mcts_cpu.check.judging.hybrid import check_hybrid
from mcts_cpu.check.judging.solve_first import Reference
from mcts_cpu.core.driver import drive
from mcts_cpu.core.requests import Meter

PROBLEM = "Noor packs 5 boxes of 11 pens and gives away 8. How many pens are left?"
REFERENCE = "5 * 11 = 55, and 55 - 8 = 47."
ADDS = ["She packs 5 * 11 = 55 pens.", "With the gift, 55 + 8 = 63.", "So 63 are left."]


def check(steps, script, reference=REFERENCE, **settings):
    chat = ScriptedChat(script)
    judge = Judge(chat, Meter(), **settings)
    task = check_hybrid(judge, PROBLEM, steps, Reference.given(PROBLEM, reference))
    [(_, result)] = drive([task], None, parallel=1)
    return result, chat


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (" it adds the gift.", "; it adds the gift. Is"),
        (" it adds the gift. The correct calculation should be:", "; it adds the gift. Is"),
        (" it adds 8.0 pens", "; it adds 8.0 pens: is"),
        ("", ": is"),
    ],
)
def test_the_model_places_and_explains_a_wrong_answer(said, shown):
    script = {prompts.MISTAKE_CUE: said, prompts.PLACE_CUE: " 2."}
    result, chat = check(ADDS, script | {prompts.KIND_CUE: " assumes something false"})
    assert (result.error_step, result.error_type) == (2, "hallucination")
    assert result.certainty == "suspected"
    assert result.steps[1].evidence == f"the reference ends in 47, not 63{shown} this step right?"
    assert chat.options[0] == ["1.", "2.", "3."]


def test_only_unchecked_sums_can_be_called_a_miscalculation():
    steps = ["She packs 5 * 11 = 55 pens.", "Fewer remain.", "So 45 are left."]
    offered = [check(steps, {prompts.PLACE_CUE: f" {n}."})[1].options[1] for n in (1, 2)]
    assert ["has wrong arithmetic" in kinds for kinds in offered] == [False, True]


@pytest.mark.parametrize(
    ("steps", "step"),
    [(["5 * 11 = 55", "55 - 8 = 47"], None), (["5 * 11 = 50", "50 - 8 = 42"], 1)],
)
def test_a_right_answer_or_a_proof_in_the_first_step_needs_no_opinion(steps, step):
    result, chat = check(steps, {})
    assert (result.error_step, chat.prompts) == (step, [])


@pytest.mark.parametrize(
    ("chosen", "first"), [(1, (1, "suspected")), (2, (2, "proven")), (3, (2, "proven"))]
)
def test_a_proof_stands_and_only_an_earlier_suspicion_is_added(chosen, first):
    steps = ["5 + 11 = 16", "16 - 8 = 9", "So 9 are left."]
    result, _ = check(steps, {prompts.PLACE_CUE: f" {chosen}."})
    assert (result.error_step, result.certainty) == first
    assert result.steps[1].proven and not result.steps[2].verdict.is_error


def test_with_no_answer_to_compare_each_unproven_step_is_graded():
    script = {"Step 2 reasoning:": " Nothing is lost.", "Step 2 verdict:": " hallucination"}
    steps = ["5 * 11 = 50", "Some pens are lost."]
    result, chat = check(steps, script, "Multiply, then subtract.", cot=True)
    assert [step.certainty for step in result.steps] == ["proven", "suspected"]
    assert result.steps[1].evidence.startswith("Nothing is lost.")
    assert chat.prompts[0].reply.startswith("Step 1 verdict: calculation, because 5")
    assert "Reference:\nMultiply, then subtract." in chat.prompts[0].user
