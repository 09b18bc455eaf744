"""Where the blind search branches, when it thinks, and how it counts, on a scripted model."""

from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pytest
from scripted_engine import END, ScriptedEngine

from mcts_cpu import MCTSNode, State, Step
from mcts_cpu.cli.tree_display import tree_lines
from mcts_cpu.core.driver import complete
from mcts_cpu.policy.model_policy import ModelPolicy
from mcts_cpu.policy.options import PolicyOptions
from mcts_cpu.policy.routes import program
from mcts_cpu.report.trees import shown_nodes
from mcts_cpu.runs.records import describe_tree
from mcts_cpu.search.evidence import proven_error
from mcts_cpu.search.loop import Search, root_of
from mcts_cpu.search.options import SearchOptions
from mcts_cpu.search.tally import Ballot
from mcts_cpu.strategies import majority, mcts, unbranched

SOUND = "```python\nfrom sympy import *\nsix = 6\n"
FAILING = f"{SOUND}six * y\n```"
WORKING = f"{SOUND}six * 7\n```\n```output\n42\n```\n\\boxed{{42}}"
SCATTERED = [f"It is \\boxed{{{letter}}}." for letter in "abcdefghijklmnopqrstuvwxyz"]


def thought(paragraphs):
    """Each paragraph is a step of about 650 tokens."""
    numbers = range(paragraphs * 130)
    words = (f"{1000 + n}" + (" " if n % 130 < 129 else "\n\n") for n in numbers)
    return f"<think>{''.join(words)}</think>So \\boxed{{42}}."


@pytest.fixture(autouse=True)
def sandbox(monkeypatch):
    def start_program(code, earlier):
        future, fault = Future(), code.find("six * y")
        future.set_result(("42", None) if fault < 0 else ("", "NameError: y", fault))
        return future

    monkeypatch.setattr(program, "start_program", start_program)


def search_of(scripts, forks=lambda length: ["42"], strategy=mcts, thinking=None, **options):
    """Each route writes any of its scripts, and the first of them when greedy."""

    def logits_of(tokens):
        route, _, written = bytes(tokens).decode().partition(":")
        before, box, answer = written.rpartition("answer is $\\boxed")
        texts = [f"{{{each}}}$." for each in forks(len(before))] if box else scripts[route]
        written = answer if box else written
        logits = np.full(END + 1, -50, np.float32)
        rests = [text[len(written) :] for text in texts if text.startswith(written)] or [""]
        for place, rest in reversed(list(enumerate(rests))):
            logits[ord(rest[0]) if rest else END] = -place / 1000
        return logits

    class Engine(ScriptedEngine):
        def chat_prompt(self, system, user, thinking=False):
            text = "thinking:" if thinking else "program:" if "program" in system else "prose:"
            return text, list(text.encode())

    engine = Engine(logits_of, ctx=8192, cells=32768)
    policy = ModelPolicy(engine, PolicyOptions(routes=[*scripts], thinking=thinking))
    root = root_of("Solve x - 6 = 36.", policy, SearchOptions(**options))
    return Search(root, policy, strategy.make(None))


def solve(*arguments, width=1, **options):
    search = search_of(*arguments, **options)
    return complete(search.run(width=width), search.policy.engine)


def routes_taken(solution):
    return [each.rollout.leaf.state.prompt.route for each in solution.history]


def test_a_failed_program_is_written_again_from_the_statement_at_fault():
    solution = solve({"prose": ["It is \\boxed{42}."], "program": [FAILING, WORKING]})
    _, failed, retried = (each.rollout for each in solution.history)
    assert failed.leaf.state.solution.endswith("NameError: y\n```\n")
    assert retried.leaf.state.solution == WORKING and retried.branch.revises is failed.leaf
    assert retried.leaf.state.steps[0].written == len("six * 7\n```")
    assert (solution.routes, solution.independent_rollouts) == (("program", "prose"), 2)
    assert (solution.stop_reason, solution.unsure) == ("agreement", False)


def test_the_tree_and_the_page_give_a_branch_its_cause():
    tree = describe_tree(solve({"program": [FAILING, WORKING]}, iterations=2), None)
    cause = "a program failed with NameError: y"
    [node] = [node for node in shown_nodes("", tree) if "cause" in node]
    assert node["cause"] == cause and node["programs"][0]["output"] == "42"
    assert sum(f"(branch: {cause})" in line for line in tree_lines(tree)) == 1


def test_a_statement_that_has_no_alternative_costs_no_iteration():
    solution = solve({"prose": ["It is \\boxed{42}."], "program": [FAILING]})
    assert routes_taken(solution) == ["prose", "program", "prose"]


def test_two_attempts_on_one_route_settle_a_problem_but_are_not_sure():
    solution = solve({"prose": ["It is \\boxed{42}."], "program": [FAILING]})
    assert (solution.stop_reason, solution.routes) == ("agreement", ("prose",))
    assert solution.unsure and solution.confidence > 0.5


def test_a_baseline_shows_the_model_its_error_and_does_not_branch():
    solution = solve({"program": [FAILING]}, strategy=majority, iterations=3)
    assert (solution.answer, solution.forced, solution.independent_rollouts) == ("42", True, 3)


def test_a_stop_after_only_a_failed_program_still_forces_an_answer():
    search = search_of({"prose": [f"We go on {'for' * 30}"], "program": [FAILING]})
    search.watch(lambda _text: search.history and search.stop())
    solution = complete(search.run(width=4), search.policy.engine)
    assert solution.history[0].rollout.leaf.state.fault is not None
    assert (solution.answer, solution.forced) == ("42", True)


@pytest.mark.parametrize("false", ["So 36 + 6 = 43.", "So x = 30."])
def test_prose_is_written_again_from_a_step_that_is_proven_wrong(false):
    start = "We have x - 6 = 36.\n\n"
    scripts = [f"{start}{false}\n\nIt is \\boxed{{0}}.", f"{start}Then x = 42, or \\boxed{{42}}."]
    solution = solve({"prose": scripts}, iterations=2)
    retried = solution.history[1].rollout
    assert retried.start.state.solution == start and "proven wrong" in retried.branch.cause
    assert (solution.answer, solution.independent_rollouts) == ("42", 1)


def test_a_thought_is_not_read_for_errors():
    steps = Step(text="11 - 3 = 9\n", is_thought=True), Step(text="11 - 3 = 7\n")
    assert proven_error(State("Take 3 from 11.").then(*steps)).step == 1


def test_a_route_that_keeps_failing_loses_its_share():
    def programs(script):
        scripts = {"prose": SCATTERED, "program": [script]}
        return routes_taken(solve(scripts, iterations=16, early_stop=False)).count("program")

    assert programs(FAILING) < programs(WORKING)


@pytest.mark.parametrize("width", [1, 4])
def test_a_problem_that_settles_cheaply_is_not_thought_about(width):
    scripts = {"prose": ["It is \\boxed{42}."], "program": [WORKING], "thinking": [thought(3)]}
    solution = solve(scripts, width=width)
    assert solution.iterations == 2 and solution.generated_tokens < 60


@pytest.mark.parametrize("width", [1, 4])
def test_a_steady_fork_that_agrees_with_a_cheap_answer_ends_the_thought(width):
    solution = solve(
        {"prose": SCATTERED, "program": [WORKING], "thinking": [thought(9)]}, width=width
    )
    forks = [each.rollout for each in solution.history if each.rollout.leaf.state.is_fork]
    assert [round(fork.reward, 2) for fork in forks] == [1, 1]
    assert forks[1].start is forks[0].leaf.parent
    assert (solution.answer, solution.stop_reason) == ("42", "agreement")
    assert (solution.routes, solution.forced) == (("program", "thinking"), False)


@pytest.mark.parametrize("forks", [lambda length: ["42", "57"], lambda length: [length]])
def test_a_thought_goes_on_to_its_end_while_its_answer_is_in_doubt(forks):
    solution = solve({"prose": SCATTERED, "thinking": [thought(4)]}, forks, iterations=6)
    assert routes_taken(solution) == ["prose"] * 2 + ["thinking"] * 4
    assert solution.solution == thought(4)
    assert (solution.independent_rollouts, solution.unsure) == (3, True)
    tree = describe_tree(solution, None)
    assert len(tree.causes()) == sum(node.probability is not None for node in tree.nodes) == 3


@pytest.mark.parametrize("width", [1, 4])
def test_a_thought_that_works_out_an_answer_ends_the_dispute(width):
    scripts = {"prose": SCATTERED, "thinking": [thought(2)]}
    solution = solve(scripts, lambda length: ["7"], width=width, iterations=12)
    assert (solution.answer, solution.unsure, solution.stop_reason) == ("42", True, "thought")
    assert routes_taken(solution)[-1] == "thinking" and solution.solution == thought(2)
    assert solve(scripts, width=width, iterations=12, early_stop=False).iterations == 12


def test_a_thought_is_not_sure_of_an_answer_that_half_of_the_attempts_dispute():
    scripts = {"prose": SCATTERED, "program": [WORKING], "thinking": [thought(1)]}
    solution = solve(scripts)
    assert (solution.answer, solution.confidence, solution.unsure) == ("42", 0.5, True)


def test_a_dispute_is_given_up_after_a_thought_that_ended_with_no_answer():
    scripts = {"prose": SCATTERED, "thinking": [thought(2).partition("So ")[0] + "Hm, hm, and hm."]}
    solution = solve(scripts, lambda length: ["7" if length < 1330 else ""], iterations=12)
    assert routes_taken(solution) == ["prose"] * 2 + ["thinking"] * 2
    assert [each.rollout.leaf.state.answer for each in solution.history[2:]] == ["7", None]
    assert (solution.answer, solution.unsure, solution.stop_reason) == ("a", True, "exhausted")


def test_a_dispute_is_given_up_after_a_thought_that_was_cut_short():
    cut = thought(1).partition("</think>")[0]
    scripts = {"prose": SCATTERED, "thinking": [f"{cut}\n</think>So \\boxed{{42}}."]}
    search = search_of(scripts, thinking=len(cut))
    solution = complete(search.run(width=1), search.policy.engine)
    assert routes_taken(solution) == ["prose", "prose", "thinking"]
    assert (solution.answer, solution.unsure, solution.stop_reason) == ("42", True, "exhausted")


def test_the_unbranched_search_neither_retries_nor_forks():
    scripts = {"prose": SCATTERED, "program": [FAILING, WORKING], "thinking": [thought(3)]}
    solution = solve(scripts, strategy=unbranched)
    assert routes_taken(solution) == ["prose", "program", "prose", "thinking"]
    assert solution.solution == thought(3) and solution.independent_rollouts == 4


def test_a_fork_keeps_its_first_box_when_time_ends_before_its_sentence_does():
    search = search_of({"prose": SCATTERED, "thinking": [thought(9)]}, lambda length: ["57"])
    search.root.state.prompt.watchers.append(
        lambda _state, _draw, text: text.endswith("{57}") and search.stop()
    )
    solution = complete(search.run(width=1), search.policy.engine)
    assert solution.stop_reason == "interrupt"
    assert solution.history[-1].rollout.leaf.state.answer == "57"


def test_a_fork_gives_every_member_of_a_list():
    scripts = {"prose": SCATTERED, "thinking": [thought(9)]}
    solution = solve(scripts, lambda length: ["2}$, $\\boxed{3}$ and $\\boxed{5"], iterations=4)
    assert solution.answer == "2, 3 \\text{ and } 5"


def test_the_words_after_a_fork_s_answer_do_not_lower_its_value():
    scripts = {"prose": SCATTERED, "thinking": [thought(9)]}
    solution = solve(scripts, lambda length: ["2", "2}$ {in all"], iterations=3)
    fork = solution.history[-1].rollout
    assert fork.leaf.state.endswith("\\boxed{2}$.") and round(fork.reward, 2) == 1


def test_a_finished_thought_outweighs_a_few_quick_attempts_that_agree():
    strategy = mcts.make(None)

    def ballots(route, count):
        state = State(replace(State("?").prompt, route=route))
        return [Ballot(MCTSNode(state), "1", 1.0, 0)] * count

    quick, sure = (strategy.rank(ballots(*each)) for each in (("prose", 4), ("thinking", 1)))
    assert quick < sure < strategy.rank(ballots("prose", 5))


def test_thinking_that_is_named_first_is_not_forked():
    assert solve({"thinking": [thought(3)]}, iterations=1).solution == thought(3)


def test_max_tokens_bounds_a_thought():
    scripts = {"prose": SCATTERED, "thinking": [thought(9)]}
    solution = solve(scripts, lambda length: [length], max_tokens=1500)
    assert solution.generated_tokens <= 1500 and solution.stop_reason == "tokens"
    assert solution.history[-1].rollout.leaf.state.is_fork


def test_attempts_that_failed_alike_are_retried_with_samples_of_their_own():
    search = search_of({"program": [FAILING]}, iterations=3)
    draws, retry = [], search.policy.retry
    search.policy.retry = lambda state, step, draw: draws.append(draw) or retry(state, step, draw)
    complete(search.run(width=1), search.policy.engine)
    assert draws == [0, 1]


def test_a_search_whose_programs_all_fail_ends_in_a_guess():
    solution = solve({"program": [FAILING]}, iterations=3)
    assert (solution.answer, solution.forced, solution.unsure) == ("42", True, True)
    assert solution.iterations == solution.independent_rollouts == 3


def test_a_retry_is_not_shown_as_part_of_the_first_solution():
    search, seen = search_of({"program": [FAILING, WORKING]}, iterations=2), []
    search.watch(seen.append)
    complete(search.run(width=1), search.policy.engine)
    assert seen[-1] == FAILING


def test_a_fork_that_is_a_guess_beats_no_worked_answer():
    solution = solve({"prose": SCATTERED, "thinking": [thought(9)]}, iterations=3)
    assert solution.history[-1].rollout.leaf.state.is_fork and solution.answer == "a"


def test_a_thought_goes_on_after_a_fork_with_no_answer():
    scripts = {"prose": SCATTERED, "thinking": [thought(4)]}
    solution = solve(scripts, lambda length: ["7" if length < 1500 else ""], iterations=6)
    assert solution.solution == thought(4)


def test_no_fork_is_made_that_the_tokens_could_cut_short():
    scripts = {"prose": SCATTERED, "thinking": [thought(9)]}
    whole = solve(scripts, lambda length: ["123456"], iterations=3).generated_tokens
    solution = solve(scripts, lambda length: ["123456"], max_tokens=whole - 3)
    assert not any(each.rollout.leaf.state.is_fork for each in solution.history)
