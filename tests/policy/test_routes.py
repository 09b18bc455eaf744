"""The program route, and a search that has two routes, on a scripted model."""

from concurrent.futures import Future

import pytest
from scripted_engine import ScriptedEngine, speaking

from mcts_cpu import InputError
from mcts_cpu.core.driver import complete
from mcts_cpu.policy.model_policy import ModelPolicy
from mcts_cpu.policy.options import PolicyOptions
from mcts_cpu.policy.routes import program
from mcts_cpu.runs.records import describe_tree
from mcts_cpu.search.loop import Search, root_of
from mcts_cpu.search.options import SearchOptions
from mcts_cpu.strategies import mcts

PROSE = "Six sevens = 42.\n\nSo \\boxed{42}."
OPENING = "```python\nfrom sympy import *\n"
RESULTS = {"6 * 7": ("42", None), "6 * 8": ("48", None), "6 * y": ("", "NameError: y")}


def block(code):
    shown = "\n".join(filter(None, RESULTS[code]))
    return f"{OPENING}{code}\n```\n```output\n{shown}\n```\n"


@pytest.fixture(autouse=True)
def sandbox(monkeypatch):
    def start_program(code, earlier):
        future = Future()
        future.set_result(RESULTS[code.splitlines()[-1]])
        return future

    monkeypatch.setattr(program, "start_program", start_program)


def search_of(
    by_program,
    routes="program",
    reward=None,
    ctx=4096,
    policy=(),
    prose=PROSE,
    **options,
):
    def continuation(text):
        prompt, _, written = text.partition("reply:")
        script = by_program if "program" in prompt else prose
        if script.startswith(written):
            return script[len(written) :]
        return "{9}$."[len(written.rpartition("\\boxed")[2]) :]

    engine = ScriptedEngine(speaking(continuation), ctx=ctx)
    policy = ModelPolicy(engine, PolicyOptions(routes=routes, **dict(policy)))
    root = root_of("Find 6 times 7.", policy, SearchOptions(**options))
    return Search(root, policy, mcts.make(reward))


def solve(*arguments, **options):
    search = search_of(*arguments, **options)
    return complete(search.run(width=4), search.policy.engine)


def test_an_error_goes_back_to_the_model_which_mends_it_and_concludes():
    script = f"{block('6 * y')}Again:\n{block('6 * 7')}So \\(\\boxed{{42}}\\).\n\n"
    solution = solve(
        f"{script}And much more.", policy={"program_prompt": "A program."}, iterations=1
    )
    assert (solution.solution, solution.answer, solution.forced) == (script.strip(), "42", False)
    state = solution.history[0].best.state
    assert [each.error for each in state.executions] == ["NameError: y", None]
    assert bytes(state.token_path()).decode() == state


def test_the_opening_of_a_program_is_not_counted_as_written():
    state = solve(block("6 * 7") + "\\boxed{42}", iterations=1).history[0].best.state
    assert state.steps[0].written == len("6 * 7\n```")


def test_a_makers_protocol_lets_the_model_begin_in_words():
    script = f"We multiply.\n{block('6 * 7')}\\boxed{{42}}"
    assert (
        solve(script, policy={"program_prompt": "Use programs."}, iterations=1).solution == script
    )


def test_a_repeated_program_ends_in_a_forced_answer():
    solution = solve(block("6 * y") * 9, iterations=1)
    assert solution.forced and len(solution.history[0].best.state.executions) == 2


@pytest.mark.parametrize(("code", "forced"), [("6 * 8", False), ("6 * y", True)])
def test_an_answer_that_had_to_be_asked_for_is_a_guess_only_without_a_result(code, forced):
    solution = solve(block(code) + "That is all.", iterations=1)
    assert (solution.answer, solution.forced) == ("9", forced)


@pytest.mark.parametrize(("policy", "programs"), [({}, 2), ({"program_prompt": "A program."}, 3)])
def test_only_a_makers_protocol_gets_a_third_program(policy, programs):
    script = "".join(map(block, ["6 * y", "6 * 8", "6 * 7"])) + "\\boxed{42}"
    solution = solve(script, policy=policy, iterations=1)
    assert len(solution.history[0].best.state.executions) == programs


@pytest.mark.parametrize("ctx", [4096, 500])
def test_a_long_output_fits_the_context_and_stays_in_its_block(ctx, monkeypatch):
    monkeypatch.setitem(RESULTS, "noise", ("```\n" + "é" * 9000, None))
    solution = solve(f"{OPENING}noise\n```", iterations=1, ctx=ctx)
    assert solution.solution.count("```") == 4 and len(solution.solution) < 400


def test_the_model_sees_an_exact_form_and_the_tree_keeps_the_place_of_a_fault(monkeypatch):
    monkeypatch.setitem(RESULTS, "1 / 4", ("0.25", None, None, "1/4"))
    monkeypatch.setitem(RESULTS, "y", ("", "NameError: y", 20))
    assert "0.25\nExact form: 1/4\n" in solve(f"{OPENING}1 / 4\n```", iterations=1).solution
    tree = describe_tree(solve(f"{OPENING}y\n```", iterations=1), None)
    assert [each.failed_at for node in tree.nodes for each in node.programs] == [20]


def test_two_routes_that_agree_end_the_search_at_once():
    solution = solve(block("6 * 7") + "\\boxed{42.0}", "prose,program")
    assert (solution.iterations, solution.stop_reason) == (2, "agreement")
    assert (solution.routes, solution.unsure) == (("program", "prose"), False)
    nodes = describe_tree(solution, "42").nodes
    assert [node.route for node in nodes if node.parent == 0] == ["prose", "program"]
    assert [each.output for node in nodes for each in node.programs] == ["42"]


@pytest.mark.parametrize("routes", ["prose,program", "program,prose"])
@pytest.mark.parametrize("padding", ["", "It is so. " * 20])
def test_the_first_routes_solution_is_shown_whichever_ends_first(routes, padding):
    solution = solve(f"{block('6 * 7')}{padding}\\boxed{{42}}", routes, iterations=2)
    assert (solution.solution == PROSE) == routes.startswith("prose")


@pytest.mark.parametrize(("routes", "answer"), [("prose,program", "42"), ("program,prose", "48")])
def test_a_tie_between_routes_is_unsure_and_goes_to_the_first_named(routes, answer):
    solution = solve(block("6 * 8") + "\\boxed{48}", routes, iterations=2)
    assert (solution.answer, solution.stop_reason, solution.unsure) == (answer, "iterations", True)


def test_routes_that_differ_go_on_until_the_first_repeats_its_answer():
    search = search_of(block("6 * 8") + "\\boxed{48}", "prose,program")
    solution = complete(search.run(width=1), search.policy.engine)
    assert (solution.answer, solution.stop_reason, solution.iterations) == ("42", "agreement", 3)
    assert (solution.confidence, solution.unsure) == (pytest.approx(2 / 3), True)


def test_programs_that_agree_only_with_each_other_do_not_end_the_search():
    solution = solve(block("6 * 8") + "\\boxed{48}", "prose,program", prose="Hm.", iterations=6)
    assert (solution.answer, solution.stop_reason, solution.unsure) == ("48", "iterations", True)


def test_a_guess_after_a_failed_program_is_no_second_route():
    solution = solve(block("6 * y") + "\\boxed{42}", "prose,program", iterations=2)
    assert (solution.routes, solution.unsure) == (("prose",), True)


def test_a_reward_tries_each_route_greedily_first():
    solution = solve(block("6 * 8") + "\\boxed{48}", "program,prose", lambda s: s.answer == "42")
    assert (solution.answer, solution.stop_reason, solution.confidence) == ("42", "reward", None)
    assert [each.rollout.is_greedy for each in solution.history] == [True, True]


def test_unfinished_work_is_kept_and_its_guess_has_no_confidence():
    solution = solve("", "prose", max_tokens=26)
    assert solution.solution == "Six sevens\n\nThe answer is $\\boxed{9}$."
    assert (solution.stop_reason, solution.confidence, solution.forced) == ("tokens", 0, True)
    assert solve(block("6 * 7"), max_tokens=19).solution.startswith(f"{OPENING}6 *\n```\n")


def test_the_first_solution_alone_is_shown_as_it_is_written():
    search, seen = search_of(block("6 * 8") + "\\boxed{48}", "prose,program", iterations=6), []
    search.watch(seen.append)
    complete(search.run(width=4), search.policy.engine)
    assert seen == [PROSE[:end] for end in range(1, len(PROSE) + 1)]


def test_routes_are_read_as_people_type_them():
    for given in ("Prose, program", "prose+program", ["prose", "program", "prose"]):
        assert PolicyOptions(routes=given).routes == "prose,program"
    for given in ("prose,code", "", 3):
        with pytest.raises(InputError, match="--routes must be one of"):
            PolicyOptions(routes=given)


def test_a_stop_answers_from_the_watched_route_and_not_from_a_longer_half_of_a_program():
    search = search_of(block("6 * 7"), "prose,program")
    search.watch(lambda text: text == "Six" and search.stop())
    solution = complete(search.run(width=4), search.policy.engine)
    assert solution.solution.startswith("Six") and (solution.answer, solution.forced) == ("9", True)
