"""A stored tree as the page shows it: typeset, checked, and packed until it is opened."""

import base64
import json
import zlib

from mcts_cpu.check.symbolic import check_symbolic
from mcts_cpu.check.verdicts import StepVerdict
from mcts_cpu.report.typesetting import typeset
from mcts_cpu.runs.records import Json
from mcts_cpu.runs.stored_run import path_to, working_in


def pack_tree(problem: str, tree: Json) -> str:
    """Compressed JSON in base64, which a browser passes over quickly while the page loads."""
    data = json.dumps(shown_nodes(problem, tree), separators=(",", ":")).encode()
    return base64.b64encode(zlib.compress(data)).decode()


def shown_nodes(problem: str, tree: Json) -> list[Json]:
    nodes = tree["nodes"]
    best = tree["history"][-1]["best"] if tree["history"] else 0
    best_path = {0, *path_to(nodes, best)}
    verdicts = _verdicts(problem, nodes, best)
    shown = [node | {"text": typeset(node["text"].strip())} for node in nodes]
    for number, node in enumerate(shown):
        node["best"] = number in best_path
        if verdict := verdicts.get(number):
            # Evidence quotes a step from anywhere, so its dollar signs may not be in pairs.
            evidence = verdict.evidence
            evidence = evidence.replace("$", "") if "\\frac" in evidence else evidence
            node |= {"verdict": verdict.verdict.value, "evidence": typeset(evidence)}
    return shown


def _verdicts(problem: str, nodes: list[Json], best: int) -> dict[int, StepVerdict]:
    """A step is judged within a whole solution: the best one, or else the first through it."""
    parents = {node["parent"] for node in nodes}
    leaves = [number for number in range(1, len(nodes)) if number not in parents]
    verdicts: dict[int, StepVerdict] = {}
    for leaf in sorted(leaves, key=lambda leaf: leaf != best):
        working = working_in(nodes, path_to(nodes, leaf))
        result = check_symbolic(problem, list(working.values()))
        for number, verdict in zip(working, result.steps, strict=True):
            verdicts.setdefault(number, verdict)
    return verdicts
