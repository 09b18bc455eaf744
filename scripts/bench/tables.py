"""The figures as Markdown. A part that was not measured is left out."""

from collections.abc import Iterator, Mapping
from typing import Any

Figures = Mapping[str, Any]


def markdown(figures: Figures) -> str:
    machine = figures["machine"]
    heading = (
        f"{figures['model']} on {figures['threads']} threads of {machine['processor']}, "
        f"with {figures['kernels']} kernels."
    )
    parts = _decoding(figures), _contest(figures), _waits(figures)
    return "\n\n".join([heading, *filter(None, map("\n".join, parts))])


def _decoding(figures: Figures) -> Iterator[str]:
    ik = figures.get("ik", {})
    if rates := figures.get("decoding"):
        yield "| Tokens a second | Stock | Tuned | Ratio | ik_llama.cpp |\n|---|---|---|---|---|"
        for name, (stock, tuned) in rates.items():
            peer = f"{ik[name]:.1f}" if name in ik else ""
            yield f"| {name} | {stock:.1f} | {tuned:.1f} | {tuned / stock:.1f}× | {peer} |"
    if shared := figures.get("busy"):
        yield f"\nBeside one busy process: {shared['busy'] / shared['quiet']:.0%} of the speed."


def _contest(figures: Figures) -> Iterator[str]:
    if not (contestants := figures["contestants"]):
        return
    yield (
        f"Blind. Speed is live, on {figures['problems']} problems of {figures['data']}; accuracy "
        f"and tokens are replayed, on {figures['replayed_problems']}. The textbook search is "
        "credited with a majority vote's.\n"
    )
    yield "| | Accuracy | Tokens a problem | Evaluated a second | Memory | Seconds a right answer |"
    yield "|---|---|---|---|---|---|"
    for name, each in contestants.items():
        yield (
            f"| {name} | {each['accuracy']:.1%} | {each['tokens']:,.0f} "
            f"| {each['tokens_a_second']:.1f} | {each['peak_bytes'] / 1e9:.1f} GB "
            f"| {each['seconds_a_right_answer']:.0f} |"
        )
    if (ours := contestants.get("product")) and (best := figures.get("best_full_batch")):
        yield (
            f"\nLive, the product got {ours['right']} of {figures['problems']} right in "
            f"{ours['live_seconds'] / 60:.0f} minutes, at {ours['tokens_a_second'] / best:.0%} of "
            f"the best full batch's {best:.1f} tokens a second, {ours['depth']} tokens deep."
        )


def _waits(figures: Figures) -> Iterator[str]:
    if solve := figures.get("solve"):
        words, answers = (", ".join(f"{s:.0f}" for s in solve[k]) for k in ("first_word", "answer"))
        yield (
            f"`solve` loads in {solve['load']:.0f} s. Its first word then takes {words} s, and its "
            f"answer {answers} s."
        )
