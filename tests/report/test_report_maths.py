import json

import pytest

from mcts_cpu.report.markdown import typeset_markdown
from mcts_cpu.report.mathml import to_mathml
from mcts_cpu.report.typesetting import typeset, typeset_answer


def flat(piece):
    return piece if isinstance(piece, str) else "".join(map(flat, piece[2:]))


def marked(pieces):
    return "".join(piece if isinstance(piece, str) else f"«{flat(piece)}»" for piece in pieces)


@pytest.mark.parametrize(
    "text",
    [
        "A pen costs $5 and a book costs $12.",
        "She pays $5 + $3 = $8, or $.50 each.",
        "Tickets cost $10-$15, or $1,200/$900 a year.",
        "He has $ 5 and spends $ 2, so $ 5 - $ 2 = $ 3.",
        "He pays 2 * 3 = $<<2*3=6>>6. That leaves $4.",
        "It comes to $(2 + 3) = $5.",
        "It was 5$ and is now 7$.",
        "Give the price in $ and then the change in $.",
        "It costs US$40 (was $50).",
    ],
)
def test_money_is_not_maths(text):
    assert typeset(text) == [text]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Solve $7x = 14$ for $x$.", "Solve «7x=14» for «x»."),
        ("Let $ x + 1 $ be $2$.", "Let «x+1» be «2»."),
        ("It costs $5, and $n$ cost $20.", "It costs $5, and «n» cost $20."),
        (r"Pay \$5 or $\$6$.", "Pay $5 or «$6»."),
        (r"So \(a<b\), giving \boxed{\frac{1}{2}}.", "So «a<b», giving «12»."),
        ("Then\n\\[ a = b \\]\nand $$c$$", "Then«a=b»and«c»"),
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", "«a=bc=d»"),
        (r"\begin{align} a &= b \end{align}", "«a=b»"),
        (r"Take $4,$ $5,$ and 5$\pi$.", "Take «4,» «5,» and 5«π»."),
        ("$50% + 1$", "«50%+1»"),
        (r"$3 \text{ of the red ones}$", "«3\xa0of\xa0the\xa0red\xa0ones»"),
    ],
)
def test_formulas_are_found(text, shown):
    assert marked(typeset(text)) == shown


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{1}{",
        r"x}",
        r"\unknown{3}",
        r"\raise{7}",
        r"\def\a{xx}\a",
        "{" * 450 + "}" * 450 + "^",
    ],
)
def test_what_cannot_be_typeset_is_shown_as_written(latex):
    assert typeset(f"${latex}$") == [f"${latex}$"]


@pytest.mark.parametrize(
    "latex", [r"\href{evil}{x}", r"\style{evil}{x}", r"\class{evil}{x}", r"\hspace{evil}x"]
)
def test_a_formula_cannot_set_attributes(latex):
    formula = to_mathml(latex)
    assert flat(formula) == "x"
    assert "evil" not in json.dumps(formula)


def test_answers_are_typeset_without_delimiters():
    assert marked(typeset_answer(r"3\sqrt{13}")) == "«313»"
    assert typeset_answer("$4.50") == ["$4.50"]
    assert typeset_answer("two pears") == ["two pears"]


def test_markdown_becomes_elements_but_maths_code_and_links_stay_as_they_are():
    text = "## Step 1\n**So** 2*3*4 = 2**3 * 3, [a](b) <i>\n"
    text += "```python\nx = '$a$' ** 2\n```\n```output\n6\n```"
    heading, paragraph, code, output = typeset_markdown(text)
    assert heading == ["div", {"class": "heading"}, "Step 1"]
    assert paragraph[2] == ["b", {}, "So"]
    assert "".join(paragraph[3:]) == " 2*3*4 = 2**3 * 3, [a](b) <i>"
    assert code == ["pre", {}, "x = '$a$' ** 2"]
    assert output == ["pre", {"class": "output"}, "6"]
    assert typeset_markdown("**$x_1$**")[0][2][2] == typeset("$x_1$")[0]
