"""Groups equivalent answers, so that their votes count together."""

from dataclasses import dataclass

from mcts_cpu.limits import require_text
from mcts_cpu.scoring.answer import Answer
from mcts_cpu.scoring.equality import approximate_values, matches
from mcts_cpu.scoring.reading import read_answer


@dataclass
class _Group:
    representative: str
    members: list[Answer]
    values: set[float | None]
    """The approximate values that all members share; a newcomer must have one of them."""


class AnswerPool:
    r"""The distinct answers to one problem, in the order in which they were seen.

    Equality is neither symmetric nor transitive: ``10\%`` equals both 10 and 0.1. So an
    answer joins a group only if it equals every member, in both directions.
    """

    def __init__(self) -> None:
        self._representatives: dict[str, str] = {}
        self._groups: list[_Group] = []

    def representative(self, answer: str) -> str:
        """Return the first answer seen that is equivalent to a box's content, or itself."""
        require_text(answer=answer)
        if answer not in self._representatives:
            self._representatives[answer] = self._place(answer)
        return self._representatives[answer]

    def _place(self, text: str) -> str:
        answer = read_answer(text, boxed=True)
        try:
            values = approximate_values(answer)
        except TimeoutError:
            return text
        for group in self._groups:
            if not values & group.values:
                continue
            try:
                if all(matches(answer, old) and matches(old, answer) for old in group.members):
                    group.members.append(answer)
                    group.values &= values
                    return group.representative
            except TimeoutError:
                # Either side may be the slow one, so neither is compared again.
                group.values.clear()
                return text
        self._groups.append(_Group(text, [answer], values))
        return text
