"""A model's Markdown as a tree of the few elements that a page may show.

Links, images and HTML are never parsed, so they stay text.
"""

import re
from collections.abc import Callable, Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from mcts_cpu.report.mathml import MathML
from mcts_cpu.report.typesetting import Typeset, formulas_in, tidy, typeset

_PARSER = MarkdownIt("zero").enable(
    ["heading", "fence", "hr", "list", "table", "emphasis", "backticks"]
)
_HAS_MARKUP = re.compile(r"\*\*|`|^ *(?:#+ |[-*] |\d+\. |---|\|)", re.MULTILINE)
_FENCED = re.compile(r"(^ *```.*?(?:^ *```|\Z))", re.DOTALL | re.MULTILINE)
_STAND_IN = re.compile("\ue000([0-9]+)\ue001")
# In maths a lone star multiplies, an underscore lowers, and 2**3 is a power.
_NOT_EMPHASIS = re.compile(r"(?<=[\w)])\*\*(?=[\w(])|(?<=[^*\s])\*(?!\*)|(?<!\*)\*(?=[^*\s])|_")


def typeset_markdown(text: str) -> Typeset:
    text = text.strip()
    if not _HAS_MARKUP.search(text) or "\ue000" in text:
        return typeset(text)
    kept: list[str | MathML] = []

    def keep(piece: str | MathML) -> str:
        kept.append(piece)
        return f"\ue000{len(kept) - 1}\ue001"

    parts = _FENCED.split(text)
    parts[::2] = [_hide_maths(part, keep) for part in parts[::2]]
    return _content(SyntaxTreeNode(_PARSER.parse("".join(parts))), kept)


def _hide_maths(text: str, keep: Callable[[str | MathML], str]) -> str:
    hidden, shown = "", 0
    for start, end, piece in formulas_in(text):
        hidden, shown = hidden + text[shown:start] + keep(piece), end
    return _NOT_EMPHASIS.sub(lambda sign: keep(sign[0]), hidden + text[shown:])


def _content(node: SyntaxTreeNode, kept: list[str | MathML]) -> Typeset:
    return [piece for child in node.children for piece in _shown(child, kept)]


def _shown(node: SyntaxTreeNode, kept: list[str | MathML]) -> Iterator[str | MathML]:
    if node.type == "text":
        yield from _restored(node.content, kept)
    elif node.type == "inline":
        yield from _content(node, kept)
    elif node.type in ("fence", "code_inline"):
        tag = "pre" if node.type == "fence" else "code"
        attributes = {"class": "output"} if node.info.strip() == "output" else {}
        yield [tag, attributes, *_restored(node.content.rstrip("\n"), kept)]
    elif node.type == "heading":
        yield ["div", {"class": "heading"}, *_content(node, kept)]
    else:
        start = {"start": str(node.attrs["start"])} if "start" in node.attrs else {}
        yield ["b" if node.tag == "strong" else node.tag, start, *_content(node, kept)]


def _restored(text: str, kept: list[str | MathML]) -> Typeset:
    parts = _STAND_IN.split(text)
    return tidy([kept[int(part)] if at % 2 else part for at, part in enumerate(parts)])
