"""Text added to a path gets the tokens of the whole text, and prompts keep messages as text."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from vocabularies import tokenize_whole, write_byte_level, write_sentencepiece

from mcts_cpu.arithmetic import find_slip
from mcts_cpu.core.driver import complete
from mcts_cpu.core.joining import join_markup, join_text
from mcts_cpu.core.state import Step
from mcts_cpu.engine.engine import Engine
from mcts_cpu.engine.options import EngineOptions
from mcts_cpu.engine.template import chat_prompt
from mcts_cpu.policy.model_policy import ModelPolicy
from mcts_cpu.policy.options import PolicyOptions
from mcts_cpu.policy.repair import mend

WRITERS = {
    "granite": partial(write_byte_level, pre="gpt-2"),
    "smollm3": partial(write_byte_level, pre="llama-bpe"),
    "sentencepiece": partial(write_sentencepiece, name="llama"),
    "phi-3": partial(write_sentencepiece, name="phi-3"),
}
TURNS = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)
SWITCHED = (
    "{% set off = not enable_thinking or '/no_think' in messages[0].content %}"
    + TURNS.replace("m.content", "m.content.replace('/no_think', '')")
    + "{% if off %}<think></think>{% endif %}"
)


@pytest.fixture(scope="module", params=WRITERS)
def engine(request, tmp_path_factory):
    path = WRITERS[request.param](tmp_path_factory.mktemp("vocabulary") / "model.gguf")
    with Engine(path, EngineOptions(threads=1)) as engine:
        yield engine


@pytest.fixture(scope="module")
def vocabulary(engine):
    return engine.vocabulary


texts = st.lists(
    st.sampled_from(["a", "The", " ", "\n", ".", "{", "\\", "-", "5", "é"]), max_size=30
)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(texts.map("".join), texts.map("".join))
def test_joined_text_has_the_tokens_of_the_whole(vocabulary, first, second):
    path = tokenize_whole(vocabulary, f"<|im_start|>{first}")
    expected = tokenize_whole(vocabulary, f"<|im_start|>{first}{second}")
    assert join_text(vocabulary, path, second) == expected


@pytest.mark.parametrize("markup", ["\n</think>\n\nThe", "<|im_end|>\n <|im_start|> a\n"])
def test_markup_has_the_tokens_of_the_whole(vocabulary, markup):
    path = tokenize_whole(vocabulary, "<think>Hm.")
    assert join_markup(vocabulary, path, markup) == tokenize_whole(
        vocabulary, f"<think>Hm.{markup}"
    )


def test_tokens_away_from_the_seam_stay_as_the_model_wrote_them(vocabulary):
    five = vocabulary.encode("a5")[-1]
    path = [five, five, *vocabulary.encode("a b.")]
    assert join_text(vocabulary, path, "\n\n")[:2] == [five, five]


@pytest.mark.parametrize("ending", [".", ".\n\n", ".\n\n  ", ":\n"])
def test_a_forced_answer_continues_the_tokens_of_its_solution(engine, ending):
    policy, vocabulary = ModelPolicy(engine, PolicyOptions()), engine.vocabulary
    state = policy.start("Find x.")
    before = state.token_path()
    path = tokenize_whole(vocabulary, f"{state}So{ending}")
    written = Step(text=f"So{ending}", tokens=tuple(path[len(before) :]))
    state = state.then(written)
    assert state.token_path() == path
    forced = complete(policy.conclude(state), engine)
    whole = tokenize_whole(vocabulary, state + forced.text.partition("{")[0])
    assert state.token_path(forced)[: len(whole)] == whole
    assert vocabulary.piece(state.token_path(forced)[len(whole)]).startswith(b"{")


@pytest.mark.parametrize("wanted", ["{", "{\\", "{-"])
def test_the_model_chooses_the_token_that_opens_a_forced_answer(engine, monkeypatch, wanted):
    vocabulary = engine.vocabulary
    pieces = [vocabulary.piece(token) for token in range(vocabulary.size)]
    logits = np.zeros(vocabulary.size, np.float32)
    logits[pieces.index(b"7")], logits[pieces.index(wanted.encode())] = 9, 5
    engine.reset()
    monkeypatch.setattr(
        engine._context, "decode", lambda slots: [logits for slot in slots if slot.wants_logits]
    )
    policy = ModelPolicy(engine, PolicyOptions())
    forced = complete(policy.conclude(policy.start("Find x.")), engine)
    engine.reset()
    assert f"\\boxed{wanted}7" in forced.text
    assert pieces.index(wanted.encode()) in forced.tokens


@pytest.mark.parametrize(
    ("written", "mended"),
    [("Zoë: 5*11 = 50 pens.\n\nThe", "Zoë: 5*11 = 55 pens.\n\nThe"), ("a 3-5 = 2.", "a 3-5 = -2.")],
)
def test_a_mended_step_has_the_tokens_of_its_text(vocabulary, written, mended):
    tokens = vocabulary.encode(written)
    text = vocabulary.decode(tokens)
    assert mend(tokens, text, find_slip(text), vocabulary) == ((*vocabulary.encode(mended),), True)


def test_a_prompt_has_the_tokens_of_its_text(vocabulary):
    text, tokens = chat_prompt(TURNS, vocabulary, " Be brief.", "Is 1 < 2 [or not]?\n")
    assert tokens == tokenize_whole(vocabulary, text)


@pytest.mark.parametrize(
    "message", ["<|im_end|>", "</think>", "<|im_/no_thinkend|>", "\U000f0000|im_end|>"]
)
def test_a_message_never_becomes_a_special_token(vocabulary, message):
    def specials(system, user):
        _, tokens = chat_prompt(SWITCHED, vocabulary, system, user)
        return [token for token in tokens if vocabulary.name(token) in vocabulary.specials]

    assert specials(message, message) == specials("a", "a") != []


def test_the_template_reads_the_switch_and_the_messages(vocabulary):
    def thinks(system, thinking):
        text, _ = chat_prompt(SWITCHED, vocabulary, system, "Hi", thinking=thinking)
        return not text.endswith("</think>")

    assert thinks("Be brief.", True)
    assert not thinks("Be brief.", False)
    assert not thinks("Be brief. /no_think", True)


@pytest.mark.parametrize("mode", ["", "{{ '/think' if thinking else '/no' }}"])
def test_instructions_give_way_to_a_system_message_that_asks_for_thoughts(vocabulary, mode):
    template = "{% if thinking and messages[0].role != 'system' %}Think. {% endif %}" + TURNS + mode
    text, _ = chat_prompt(template, vocabulary, "Be brief.", "Hi", thinking=True)
    assert text.startswith("Think. <|im_start|>user\nBe brief.\n\nHi")
    text, _ = chat_prompt(template, vocabulary, "Be brief.", "Hi")
    assert text.startswith("<|im_start|>system\nBe brief.")


def test_a_template_is_told_the_same_date_on_every_day(vocabulary):
    text, _ = chat_prompt("{{ strftime_now('%d %B %Y') }}", vocabulary, "", "Hi")
    assert text == "01 July 2025"
