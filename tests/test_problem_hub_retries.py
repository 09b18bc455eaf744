import pytest
from test_problem_hub import EXPECTED, MockHub, hub  # noqa: F401  (`hub` is a fixture)

from mcts_cpu.errors import InputError
from mcts_cpu.problems import load_problems

pytestmark = pytest.mark.usefixtures("hub")


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("place", range(1, 14))  # every request of a load
def test_one_busy_reply_does_not_replace_math500_with_the_sample(monkeypatch, place, status):
    look_up = MockHub.look_up

    def busy_once(handler, path):
        return (status, "", b"") if handler.server.requests == place else look_up(handler, path)

    monkeypatch.setattr(MockHub, "look_up", busy_once)
    monkeypatch.setattr("time.sleep", lambda _: None)
    loaded = load_problems("auto")
    assert (loaded.problems, loaded.warning) == (EXPECTED, None)


@pytest.mark.parametrize("code", ["", "GatedRepo", "RepoNotFound"])
def test_a_401_mentions_the_token(monkeypatch, code):
    monkeypatch.setattr(MockHub, "look_up", lambda *_: (401, code, b""))
    with pytest.raises(InputError, match="HF_TOKEN"):
        load_problems("math500")
