"""The results as Markdown. A figure is a median, with its range where the rounds differ."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import median

from .measuring import Measurement
from .results import Contest, Results, compare, speed

CONTESTANTS = {
    "product": "mcts_cpu",
    "textbook": "Textbook MCTS on `Llama`",
    "reset": "Textbook MCTS, reset before each call",
    "bare": "Bare decode loop",
    "server": "`llama-server`",
}
_LEADS = {"textbook": (2.5, "2.5× or more"), "reset": (6, "6× or more"), "server": (1, "ahead")}
_PROBES: dict[str, tuple[str, float, str, str, Callable[[float], bool]]] = {
    "memory": (
        "Peak memory, 100 problems against 10",
        1e-6,
        "MB",
        "flat (5 %)",
        lambda r: r <= 1.05,
    ),
    "iterations": (
        "An iteration at 500 against at 50",
        1e3,
        "ms",
        "within 20 %",
        lambda r: abs(r - 1) <= 0.2,
    ),
    "help": ("`--help` against `import click`", 1e3, "ms", "within 5×", lambda r: r <= 5),
}
_METHOD = (
    "Searches are answer-guided, with early stopping off. Loading and one warm-up prompt are not "
    "timed. A rollout is an iteration that wrote a solution to its end. Evaluated tokens are all "
    "that went through the model, the generated ones among them; reused ones are those that a "
    "step found in the cache. Memory includes the scorer's process and the server's."
)

Row = Sequence[str]


def markdown(results: Results) -> str:
    parts = [_setting(results), _METHOD, *results.notes]
    for contest in results.contests.values():
        parts += _contest(contest)
    targets = [*_contest_targets(results), *_probe_targets(results)]
    parts += ["### Targets", _table(["", "Measured", "Target", "Met"], targets)]
    return "\n\n".join(parts)


def spread(values: Iterable[float], digits: int = 0, unit: str = "") -> str:
    ordered = sorted(values)
    low, middle, high = (f"{x:,.{digits}f}" for x in (ordered[0], median(ordered), ordered[-1]))
    return f"{middle}{unit}" if low == high else f"{middle}{unit} ({low}–{high})"


def _setting(results: Results) -> str:
    text = (
        "{processor}, {cores} cores, {memory_gb} GB, {system}; Python {python}, "
        "mcts_cpu {mcts_cpu}, llama-cpp-python {llama_cpp_python} (`{features}`)."
    ).format(**results.machine)
    servers = (run for each in results.contests.values() for run in each.runs.get("server", []))
    if server := next(servers, None):
        text += f" llama-server: `{server.build}`."
        ours, theirs = (_features(each) for each in (results.machine["features"], server.build))
        if not theirs:
            text += " It does not say which of the processor's features it uses."
        elif lacking := ", ".join(sorted(ours - theirs)):
            text += f" **That build lacks {lacking}, so its speed is not like for like.**"
    if changed := ", ".join(f"{name}={value}" for name, value in results.changed_options.items()):
        text += f" Options changed from their defaults: {changed}."
    return text


def _features(build: str | None) -> set[str]:
    return set(re.findall(r"(\w+) = 1", build or ""))


def _contest(contest: Contest) -> Iterator[str]:
    workload, runs = contest.workload, contest.runs
    settings, script = workload.settings, workload.script
    yield f"### {workload.model.path.stem}, {workload.source} problems"
    text = (
        f"Problems: {len(workload.questions)}. Iterations: {settings.search.iterations}. "
        f"Threads: {settings.engine.threads}. Rounds: {len(runs['product'])}."
    )
    if script:
        text += (
            f" A prompt has {script.shared_tokens} shared tokens and {script.problem_tokens} of "
            f"its own, and a solution {script.steps} steps of {min(script.step_tokens)} to "
            f"{max(script.step_tokens)} tokens. This stands in for speed and memory only."
        )
    if "reset" in runs and (count := len(runs["reset"][0].tallies)) < len(workload.questions):
        text += (
            f" The rival that resets ran the first {count} only, and its tokens a rollout are "
            "compared with ours on those."
        )
    yield text
    heads = ["", "Seconds", "Rollouts", "Rollouts/s", "Generated", "Evaluated", "Reused"]
    heads += ["Evaluated/s", "Outside decode, ms a token", "Peak MB"]
    yield _table(heads, (_row(name, runs[name]) for name in CONTESTANTS if name in runs))
    if leads := [_lead(contest, rival) for rival in _LEADS if rival in runs]:
        yield _table(["Against", "Rollouts a second", "= fewer tokens", "× faster tokens"], leads)


def _row(name: str, runs: list[Measurement]) -> Row:
    totals, searches = [run.total() for run in runs], name != "bare"
    return [
        CONTESTANTS[name],
        spread((run.seconds for run in runs), 1),
        spread(total.rollouts for total in totals) if searches else "",
        spread((run.total().rollouts / run.seconds for run in runs), 2) if searches else "",
        spread(total.generated for total in totals),
        spread(total.evaluated for total in totals),
        spread(total.reused for total in totals) if searches else "",
        spread(map(speed, runs), 1),
        spread(map(_outside_decode, runs), 2) if runs[0].decode_seconds else "",
        spread(run.peak_bytes / 1e6 for run in runs),
    ]


def _outside_decode(run: Measurement) -> float:
    """Milliseconds for each generated token."""
    return 1e3 * (run.seconds - (run.decode_seconds or 0)) / run.total().generated


def _lead(contest: Contest, rival: str) -> Row:
    ratios = [compare(*pair) for pair in contest.rounds(rival)]
    columns = zip(*((ratio.overall, *ratio) for ratio in ratios), strict=True)
    return [CONTESTANTS[rival], *(spread(column, 2, "×") for column in columns)]


def _contest_targets(results: Results) -> Iterator[Row]:
    for name, contest in results.contests.items():
        model = contest.workload.model.name
        for rival, (least, target) in _LEADS.items():
            if leads := [compare(*pair).overall for pair in contest.rounds(rival)]:
                label = f"{model}: rollouts a second against {CONTESTANTS[rival]}"
                yield _target(label, spread(leads, 2, "×"), target, median(leads) >= least)
        if shares := [100 * speed(ours) / speed(bare) for ours, bare in contest.rounds("bare")]:
            label = f"{model}: tokens a second against the bare loop"
            yield _target(label, spread(shares, 0, " %"), "90 % or more", median(shares) >= 90)
        if name == "shape":
            outside = [_outside_decode(run) for run in contest.runs["product"]]
            label = f"{model}: time outside decode, a generated token"
            yield _target(label, spread(outside, 2, " ms"), "under 1 ms", median(outside) < 1)
            peaks = [run.peak_bytes / 1e9 for run in contest.runs["product"]]
            label = f"{model}: peak memory"
            yield _target(label, spread(peaks, 2, " GB"), "2.5 GB or less", max(peaks) <= 2.5)


def _probe_targets(results: Results) -> Iterator[Row]:
    for name, pairs in results.probes.items():
        label, scale, unit, target, is_met = _PROBES[name]
        ratios = [pair.measured / pair.baseline for pair in pairs]
        baseline, measured = (scale * median(column) for column in zip(*pairs, strict=True))
        figures = f"{spread(ratios, 2, '×')}: {measured:,.0f} against {baseline:,.0f} {unit}"
        yield _target(label, figures, target, is_met(median(ratios)))


def _target(label: str, figure: str, target: str, is_met: bool) -> Row:
    return [label, figure, target, "yes" if is_met else "**no**"]


def _table(heads: Row, rows: Iterable[Row]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))
