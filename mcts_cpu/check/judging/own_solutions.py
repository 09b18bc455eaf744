"""The model's own solutions, found by the blind search without a look at anyone's working."""

from concurrent.futures import Future

from mcts_cpu.check.vote import CheckedVote
from mcts_cpu.core.driver import Task
from mcts_cpu.core.requests import Meter
from mcts_cpu.core.state import Policy
from mcts_cpu.errors import InputError
from mcts_cpu.search.loop import Search, root_of
from mcts_cpu.search.options import SearchOptions
from mcts_cpu.search.solution import Solution

_SEARCH = SearchOptions(iterations=6)


class OwnSolutions:
    """Solves a problem once, however many of a class hand it in."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._solutions: dict[str, Future[Solution]] = {}

    def of(self, problem: str, meter: Meter) -> Task[Solution]:
        """The first to ask is charged for the search."""
        if (known := self._solutions.get(problem)) is None:
            known = self._solutions[problem] = Future()
            try:
                root = root_of(problem, self._policy, _SEARCH)
                search = Search(root, self._policy, CheckedVote(), is_vote=True)
                known.set_result((yield from search.run()))
                meter.generated_tokens += search.meter.generated_tokens
                meter.prompt_tokens += search.meter.prompt_tokens
            except InputError as error:
                known.set_exception(error)
            finally:
                if not known.done():  # A later call must not wait for a search that was stopped.
                    del self._solutions[problem]
        return known.result() if known.done() else (yield known)
