"""A stored tree as lines of text."""

from collections.abc import Iterator
from typing import Any

_STEP_WIDTH = 90


def tree_lines(tree: dict[str, Any]) -> Iterator[str]:
    """One line a node. A star marks the path to the answer that was given."""
    nodes = tree["nodes"]
    on_best_path = set()
    number = tree["history"][-1]["best"] if tree["history"] else None
    while number is not None:
        on_best_path.add(number)
        number = nodes[number]["parent"]
    depths: list[int] = []
    for number, node in enumerate(nodes):
        depths.append(0 if node["parent"] is None else depths[node["parent"]] + 1)
        q = node["total_reward"] / max(1, node["visits"])
        text = one_line(node["text"], _STEP_WIDTH) if number else "(the problem)"
        text = f"(route: {one_line(node['route'], _STEP_WIDTH)})" if "route" in node else text
        mark = "*" if number in on_best_path else " "
        yield f"{mark} {'  ' * depths[-1]}[visits={node['visits']} Q={q:.2f}] {text}"
        for program in node.get("programs", []):
            result = one_line(program["error"] or program["output"], _STEP_WIDTH)
            yield f"  {'  ' * depths[-1]}  (output: {result})"
        for repair in node.get("repairs", []):
            yield f"  {'  ' * depths[-1]}  (repaired: {one_line(repair, _STEP_WIDTH)})"


def one_line(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 1]}…"
