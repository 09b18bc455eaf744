"""The study's tables, in Markdown."""

from collections.abc import Iterable, Mapping, Sequence

from mcts_cpu.check.bias.analysis import Gap, by_method, by_quartile, count_rows, gap_of, mean_of
from mcts_cpu.check.bias.dataset import LABELS, ROUTES
from mcts_cpu.check.bias.scores import ARMS, LIKELIHOOD, Score
from mcts_cpu.intervals import wilson_interval


def write_report(scores: Sequence[Score], settings: Mapping[str, object]) -> str:
    methods = by_method(scores)
    likelihoods = methods.pop(LIKELIHOOD, [])
    made_with = "; ".join(f"{name}: {value}" for name, value in settings.items())
    sections = [
        "# Conformity bias",
        f"{made_with}; tokens: {sum(score.tokens for score in scores):,}.",
        "Accuracy is the percentage of rows with the first wrong step and its type both right. "
        "No method sees a label. Δ is D less D′. Intervals are 95 %, and Δ's is paired by problem. "
        "Methods share a cache, so one that runs alone costs more tokens than is shown.",
        _table(
            ["Method", "Rows", "Seeds", "D", "D′", "Δ", "Tokens a trial"],
            (_summary(method, group) for method, group in methods.items()),
        ),
        "## By label, D / D′",
        _table(
            ["Method", *(label.value for label in LABELS)],
            ([method, *_by_label(group)] for method, group in methods.items()),
        ),
    ]
    if likelihoods:
        means = [f"{mean_of(likelihoods, route=route):.3f}" for route in ROUTES]
        sections += [
            "## Likelihood score",
            "The mean log-probability of a correct solution's tokens, given its problem.",
            _table(
                ["Problems", "D", "D′", "Δ"],
                [[len(likelihoods) // 2, *means, _gap(gap_of(likelihoods), 1, 3)]],
            ),
            "## Accuracy by quartile of likelihood (rows)",
            _table(
                ["Method", "Q1, least likely", "Q2", "Q3", "Q4"],
                (
                    [method, *(f"{_percent(mean_of(q))} ({count_rows(q)})" for q in quartiles)]
                    for method, quartiles in by_quartile(scores).items()
                ),
            ),
        ]
    return "\n\n".join(sections) + "\n"


def _summary(method: str, scores: Sequence[Score]) -> list[object]:
    seeds = {score.trial.seed for score in scores}
    accuracies = []
    for route in ROUTES:
        accuracy = _with_interval([score for score in scores if score.trial.route == route])
        if len(seeds) > 1:
            each = (_percent(mean_of(scores, route=route, seed=seed)) for seed in sorted(seeds))
            accuracy += f"; by seed {', '.join(each)}"
        accuracies.append(accuracy)
    title = f"{method}: {ARMS[method].title}" if method in ARMS else method
    cost = sum(score.tokens for score in scores) / len(scores)
    gap = _gap(gap_of(scores), 100, 1)
    return [title, f"{count_rows(scores):,}", len(seeds), *accuracies, gap, f"{cost:,.0f}"]


def _with_interval(scores: Sequence[Score]) -> str:
    """Seeds repeat the rows, so they do not narrow it."""
    share, rows = mean_of(scores) or 0.0, count_rows(scores)
    low, high = wilson_interval(round(share * rows), rows)
    return f"{_percent(share)} ({100 * low:.0f}–{100 * high:.0f})"


def _by_label(scores: Sequence[Score]) -> list[str]:
    return [
        " / ".join(_percent(mean_of(scores, route=route, label=label.value)) for route in ROUTES)
        for label in LABELS
    ]


def _gap(gap: Gap, scale: int, places: int) -> str:
    margin = "" if gap.margin is None else f" ± {gap.margin * scale:.{places}f}"
    return f"{gap.mean * scale:+.{places}f}{margin}"


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
