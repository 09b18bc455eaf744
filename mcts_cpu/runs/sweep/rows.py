"""A cell's figures at each of its budgets, read from its run's record of every iteration."""

from collections.abc import Sequence
from dataclasses import dataclass

from mcts_cpu.runs.records import Json
from mcts_cpu.runs.run_folder import RunFolder
from mcts_cpu.runs.summary import kind_of, summarize
from mcts_cpu.scoring import counting_solves


@dataclass(frozen=True)
class Row:
    values: Json
    """Of the swept options, but for the iterations."""
    summary: Json
    is_prorated: bool
    """Whether its time is the run's time by its share of the run's generated tokens."""

    @property
    def iterations(self) -> int:
        return self.summary["options"]["iterations"]

    @property
    def tokens_a_problem(self) -> float:
        return self.summary["generated_tokens"] / self.summary["n"]


def rows_of(folder: RunFolder, values: Json, budgets: Sequence[int], count: int) -> list[Row]:
    """One row a budget, on the first `count` problems."""
    header, everything = folder.header() or {}, folder.records()
    whole = summarize(header, everything)
    records = [record for record in everything if record["index"] < count]
    *smaller, largest = budgets
    by_budget: dict[int, list[Json]] = {budget: [] for budget in smaller}
    for record in records if smaller else []:
        tree = folder.tree(record)
        for budget in smaller:
            by_budget[budget].append(_record_at(budget, record, tree))
    # A model and a data set go by their names, not by where they are kept.
    values = values | {name: whole[name] for name in ("model", "data") if name in values}

    def row(budget: int, records: list[Json]) -> Row:
        options = header["options"] | {"iterations": budget}
        summary = summarize(header | {"n": len(records), "options": options}, records)
        total = whole["generated_tokens"]
        share = summary["generated_tokens"] / total if total else len(records) / len(everything)
        summary |= {clock: whole[clock] * share for clock in ("seconds", "decode_seconds")}
        if budget < largest:
            run_id = f"{header['run_id']}@{budget}"
            summary |= {"run_id": run_id, "prompt_tokens": None, "reused_tokens": None}
        return Row(values, summary, budget < largest or len(records) < len(everything))

    return [row(*each) for each in (by_budget | {largest: records}).items()]


def by_kind(rows: Sequence[Row]) -> list[list[Row]]:
    """Answer-guided and blind figures measure different things, and never share a table or plot."""
    kinds = dict.fromkeys(row.summary["kind"] for row in rows)
    return [[row for row in rows if row.summary["kind"] == kind] for kind in kinds]


def caption(rows: Sequence[Row]) -> str:
    """The model, the data, the count and the kind of a set of figures."""
    facts = [(s["model"], s["data"], s["n"], kind_of(s)) for s in (row.summary for row in rows)]
    model, data, count, kind = (
        " / ".join(map(str, dict.fromkeys(column))) for column in zip(*facts, strict=True)
    )
    return f"{model} on {data}, {count} problem{'' if count == '1' else 's'}, {kind}"


def _record_at(budget: int, record: Json, tree: Json) -> Json:
    """What a search with a smaller budget would have recorded, as far as a summary reads it."""
    if record["counting_correct"]:
        record = record | {"counting_correct": counting_solves(record["reference"], budget)}
    history = tree["history"][:budget]
    if len(history) < budget:
        return record
    best = tree["nodes"][history[-1]["best"]]
    record = record | {
        "prediction": best.get("answer"),
        "forced": best.get("forced", False),
        "generated_tokens": history[-1]["generated_tokens"],
    }
    if record["reference"] is not None:
        record["correct"] = history[-1]["correct"]
        record["found"] = any(iteration["rollout_correct"] for iteration in history)
    return record
