"""Recomputes the sample's algebra with SymPy."""

from itertools import combinations, permutations

import sympy as sp
from sympy import I, Rational, solve
from sympy.abc import x, y, z
from test_sample import assert_is_answer, each_problem_in, only


def vertex(parabola):
    at = only(solve(parabola.diff(x)))
    return at, parabola.subs(x, at)


def focal_distance(ellipse):
    center = solve([ellipse.diff(x), ellipse.diff(y)])
    width = max(solve(ellipse.subs(y, center[y]))) - center[x]
    height = max(solve(ellipse.subs(x, center[x]))) - center[y]
    return sp.Point.distance(*sp.Ellipse((center[x], center[y]), width, height).foci)


def functional_equation_at(start):
    f = sp.Function("f")
    equations, at = [], start
    for _ in range(3):
        equations.append(f(at) + 3 * f((at - 1) / at) - 14 * at)
        at = (at - 1) / at
    return only(solve(equations, dict=True))[f(start)]


RECOMPUTED = {
    # Algebra
    2: lambda: only(solve(7 * x - 45 - (4 * x + 66))),
    9: lambda: sp.expand((4 * x - 7) * (3 * x + 5) - 2 * x * (x - 6)),
    16: lambda: (3 * x**2 - 5 * x + 8).subs(x, 7),
    23: lambda: sum(
        {r + s for r, s in combinations(range(1, 300), 2) if r * s == 7 * (r + s) + 11}
    ),
    30: lambda: sp.simplify(sum(r / s for r, s in permutations(solve(3 * x**2 - 14 * x + 5)))),
    37: lambda: sum(
        root
        for n in range(99)
        for root in solve(x * n - 17 * x + 60)
        if root > 0 and sp.floor(root) == n
    ),
    44: lambda: only(solve((5 * y + 2) / (y - 7) - x, y)),
    51: lambda: sp.solveset(2 * x**2 - 9 * x <= 56, x, sp.Reals),
    58: lambda: only(sp.linsolve([5 * x + 3 * y - 41, 2 * x - y - 34], x, y)),
    65: lambda: sum(x + k * y for k in range(30)).subs(solve([x + 5 * y - 41, x + 18 * y - 132])),
    72: lambda: sp.Point(-7, 4).distance(sp.Point(5, -14)),
    79: lambda: 65 + 38 * 6,
    86: lambda: only(
        a * r**3 for a, r in solve([x / (1 - y) - 45, x**2 / (1 - y**2) - 405], [x, y])
    ),
    93: lambda: vertex(-3 * x**2 + 30 * x - 58),
    100: lambda: list(sp.solveset(abs(3 * x - 11) - x - 23, x, sp.Reals)),
    # Intermediate Algebra
    6: lambda: sp.rem(x**3 + 6 * x**2 - 4 * x + 19, x - 5),
    13: lambda: sp.expand((47 + 29 * I) / (3 + 4 * I), complex=True),
    20: lambda: sp.solveset((x + 17) / (x - 4) <= 4, x, sp.Reals),
    27: lambda: sp.quo(2 * x**4 - 3 * x**3 + 10 * x - 9, x**2 + 2 * x - 1),
    34: lambda: abs(33 - 56 * I),
    41: lambda: sp.interpolate([(k, Rational(3**k, k + 1)) for k in range(6)], 6),
    48: lambda: sp.RootSum(x**3 - 5 * x**2 + 2 * x - 9, sp.Lambda(x, x**4)),
    55: lambda: functional_equation_at(Rational(5)),
    62: lambda: sp.summation(1 / (x**2 + 2 * x - 3), (x, 3, sp.oo)),
    69: lambda: focal_distance(4 * x**2 + 9 * y**2 - 24 * x + 90 * y - 63),
    76: lambda: solve(x**3 - 6 * x**2 - 51 * x + 280),
    83: lambda: only(root for root in solve((x - 20) * (x + 52) - 3**6) if root > 20),
    90: lambda: sp.minimum((x**2 + 7 * x + 57) / (x + 2), x, sp.Interval.open(-2, sp.oo)),
    97: lambda: max(
        solve(sp.discriminant((x**2 + x * y + 3 * y**2 - 44).subs(y, (z - 5 * x) / 2), x))
    ),
}


@each_problem_in("Algebra", "Intermediate Algebra")
def test_the_answer_follows_from_the_givens(number):
    assert_is_answer(RECOMPUTED[number](), number)
