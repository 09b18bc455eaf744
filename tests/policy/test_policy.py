"""Where steps end, when an answer is forced, and how arithmetic is repaired."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted_engine import ScriptedEngine, speaking
from step_splitting import split

from mcts_cpu import MCTSNode, rollout
from mcts_cpu.arithmetic import Slip, find_slip
from mcts_cpu.core.driver import complete
from mcts_cpu.core.requests import ContextOverflow
from mcts_cpu.policy.formats import FORMATS
from mcts_cpu.policy.model_policy import ModelPolicy
from mcts_cpu.policy.options import PolicyOptions


def solve(*scripts, forced="9}$.", style="chat", repair=None, ctx=4096, **options):
    """Greedily follow whichever script the text so far is the beginning of."""

    def continuation(text):
        written = text.rpartition("reply:" if style == "chat" else "Solution:\n")[2]
        for script in scripts:
            if script.startswith(written):
                return script[len(written) :]
        return f"{{{forced}"[len(written.rpartition("\\boxed")[2]) :]

    engine = ScriptedEngine(speaking(continuation), ctx=ctx)
    policy = ModelPolicy(engine, PolicyOptions(prompt_style=style, **options), repair)
    return complete(rollout(MCTSNode(policy.start("Find x.")), policy), engine).state


def test_paragraphs_are_steps_and_a_formula_stays_with_its_lead_in():
    steps = ["We have:\n\n\\[ a\n\n= b \\]\n\n", "So $$x\n\n$$ holds.\n\n", "It is \\boxed{4}."]
    state = solve("".join(steps))
    assert [step.text for step in state.steps] == steps
    assert (state.answer, state.is_forced) == ("4", False)
    assert state == state.prompt.text + "".join(steps)


@pytest.mark.parametrize(
    "opening",
    [
        "### Step 1: Factorise\n\n",
        "**Step 1: Factorise**\n\n",
        "1. **Factorise**:\n\n",
        "---\n\n## Next\n\n",
        "\\[\nx = 1\n\\]\n\n$$y = 2$$\n\n",
        "Then\n\\begin{align*}\nx &= 1 \\\\\n\ny &= 2\n\\end{align*}\n",
    ],
)
def test_a_heading_or_a_formula_is_no_step_of_its_own(opening):
    assert split(f"{opening}So x is 1.\n\nDone.", "chat") == [f"{opening}So x is 1.\n\n", "Done."]


def test_a_chat_solution_goes_on_past_an_early_box():
    assert solve("Fill 2 + \\boxed{\\phantom{2}} in.\n\nIt is \\boxed{4}.\n\nDone.").answer == "4"


def test_many_short_paragraphs_do_not_use_up_the_depth():
    state = solve("".join(f"Then we take case {n}.\n\n" for n in range(50)) + "It is \\boxed{4}.")
    assert (state.answer, state.is_forced, len(state.steps)) == ("4", False, 13)


def test_boxes_that_are_listed_together_are_one_answer():
    assert solve("So \\boxed{2}, \\boxed{3}.").answer == "2, 3"


def test_a_few_shot_solution_ends_at_the_line_with_its_box():
    state = solve("2 + 2 = 4.\nIt is \\boxed{4}.\n\nProblem: more", style="few-shot")
    assert [step.text for step in state.steps] == ["2 + 2 = 4.\n", "It is \\boxed{4}.\n"]


@pytest.mark.parametrize(
    ("script", "options", "longest"),
    [
        ("It is nine.", {}, 60),
        ("It is nine.\n\n", {}, 60),
        ("".join(f"Step {n}.\n\n" for n in range(50)), {"max_depth": 3}, 60),
        ("".join(f"{n} " for n in range(900)), {"max_rollout_tokens": 30}, 70),
        ("".join(f"{n} " for n in range(900)), {"ctx": 200}, 110),
        ("1 + " * 900, {}, 600),
        ("Then we try it again.\n\n" * 99, {"max_depth": 99}, 600),
    ],
    ids=["end", "end after a step", "depth", "length", "context", "loop", "looping steps"],
)
def test_every_rollout_ends_in_an_answer(script, options, longest):
    state = solve(script, **options)
    assert (state.answer, state.is_forced) == ("9", True)
    assert len(state.solution) <= longest
    assert len(state.steps) <= options.get("max_depth", 20)


@pytest.mark.parametrize(("forced", "answer"), [("\\frac{1}{2}}", "\\frac{1}{2}"), ("7$.\n", "7")])
def test_a_forced_answer_is_read_whole(forced, answer):
    assert solve("Hm.", forced=forced).answer == answer


@pytest.mark.parametrize("forced", ["(1)}", "(1)}$.", "(1)}.\n", "(1)\n", "(1)"])
def test_a_forced_answer_closes_its_formula(forced):
    state = solve("Hm.", forced=forced)
    assert state.solution.rstrip(".").endswith("The answer is $\\boxed{(1)}$")


@pytest.mark.parametrize("style", list(FORMATS))
@pytest.mark.parametrize("limit", range(13, 25))
def test_a_box_that_the_token_limit_falls_inside_is_finished(style, limit):
    state = solve("It is \\boxed{\\frac{1}{2}} in all.", style=style, max_rollout_tokens=limit)
    assert state.solution == "It is \\boxed{\\frac{1}{2}}"
    assert (state.answer, state.is_forced) == ("\\frac{1}{2}", False)


def test_a_box_that_runs_on_past_the_token_limit_is_given_up():
    endless = "It is \\boxed{" + "".join(f"{n}," for n in range(99))
    state = solve(endless, max_rollout_tokens=20)
    assert state.steps[0].text == endless[:20]
    assert (state.answer, state.is_forced) == ("9", True)


def test_a_prompt_that_fills_the_context_is_refused():
    with pytest.raises(ContextOverflow, match="--ctx"):
        solve("", ctx=100)


def test_false_arithmetic_is_mended_before_anything_is_built_on_it():
    state = solve(
        "Zoe has 5 * 11 = 50 pens, and 50 - 1 = 49 left.\n\n\\boxed{49}",
        "Zoe has 5 * 11 = 55 pens, and 55 - 1 = 54 left.\n\n\\boxed{54}",
        repair=find_slip,
    )
    assert state.answer == "54"
    assert [bool(step.repairs) for step in state.steps] == [True, False]


def test_a_branch_whose_slip_cannot_be_mended_is_cut():
    state = solve("1 + 1 = 3.\n\n\\boxed{3}", repair=lambda *_: Slip(8, 9, ""))
    assert (state.answer, state.solution) == (None, "1 + 1 = 3.\n\n")


fragments = st.sampled_from(["a", " ", "\n", "\n\n", ":", "$$", "\\[", "\\]", "\\\\[2pt]", "é"])


@settings(derandomize=True, deadline=None)
@given(st.lists(fragments).map("".join), st.sampled_from(list(FORMATS)))
def test_steps_lose_no_text_and_end_on_a_line_break(text, style):
    steps = split(text, style)
    assert "".join(steps) == text
    assert all(step.strip() and step.endswith(FORMATS[style].separator) for step in steps[:-1])
