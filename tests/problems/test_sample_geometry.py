"""Recomputes the sample's geometry and precalculus with SymPy, mostly in coordinates."""

from math import prod

import sympy as sp
from sympy import Circle, I, Matrix, Plane, Point, Rational, pi, solve, sqrt
from sympy.abc import x, y
from test_sample import assert_is_answer, each_problem_in, only

length = sp.Symbol("length", positive=True)


def triangle(ab, bc, ca):
    return sp.Triangle(sss=(ab, bc, ca))


def distance_between_lines(*points):
    a, b, c, d = map(Matrix, points)
    gap = a + x * (b - a) - c - y * (d - c)
    squared = gap.dot(gap)
    return sqrt(squared.subs(solve([squared.diff(x), squared.diff(y)])))


RECOMPUTED = {
    # Geometry
    3: lambda: only(solve(2 * (x + 18) - 94)) * 18,
    10: lambda: 48 * only(solve(48**2 + length**2 - 73**2)) / 2,
    17: lambda: triangle(11, 15, 16).inradius,
    24: lambda: abs(sp.Polygon((-3, 1), (6, -2), (9, 7), (1, 10)).area),
    31: lambda: Circle((0, 0), 11 + 4).area - Circle((0, 0), 11).area,
    38: lambda: sp.integrate(pi * (20 * x / (height := sqrt(29**2 - 20**2))) ** 2, (x, 0, height)),
    45: lambda: sp.binomial(sides := only(solve(180 * (x - 2) - 165 * x)), 2) - sides,
    52: lambda: 180 - 47 - 59,
    59: lambda: abs(
        sp.Triangle(
            (0, 0),
            *(
                only(sp.Line((0, 0), end).intersection(sp.Line((24, 0), (0, 10))))
                for end in [(12, 10), (24, 4)]
            ),
        ).area
    ),
    66: lambda: Point.distance(*Circle((0, 0), 17).intersection(Circle((26, 0), 25))),
    73: lambda: min(
        solve(
            Plane((5, 0, 0), (0, 10, 0), (0, 0, 15)).distance(Point(length, length, length)) ** 2
            - length**2
        )
    ),
    80: lambda: (shape := triangle(18, 20, 12)).bisectors()[shape.vertices[0]].length,
    87: lambda: (
        sp.Polygon((-13, 0), (13, 0), (7, rise := sqrt(12**2 - (13 - 7) ** 2)), (-7, rise)).area
    ),
    94: lambda: (shape := triangle(17, 25, 28)).orthocenter.distance(shape.circumcenter),
    # Precalculus
    7: lambda: Matrix([8, -3, 11]).dot(Matrix([5, 7, 6])),
    14: lambda: sp.resultant(sp.quo(x**9 - 1, x - 1), 4 + x**2 - 4 * x),
    21: lambda: sum(
        angle + turn
        for angle in solve(2 * sp.cos(x) ** 2 + 7 * sp.sin(x) + 2)
        if angle.is_real
        for turn in (-2 * pi, 0, 2 * pi, 4 * pi)
        if 0 <= angle + turn <= 4 * pi
    ),
    28: lambda: distance_between_lines((1, 0, 4), (3, 1, 2), (-2, 5, 9), (-1, 8, 10)),
    35: lambda: tuple(
        Plane((15, 0, 0), normal_vector=(1, -2, 2)).projection(Point(11, 2, -5)) * 2
        - Point(11, 2, -5)
    ),
    42: lambda: Point(13, 0).distance(Point(22, 0).rotate(2 * pi / 3)),
    49: lambda: (14 * sp.exp(5 * pi * I / 6)).as_real_imag(),
    56: lambda: sp.expand((sqrt(3) + I) ** 8 + (1 - I) ** 10),
    63: lambda: sp.expand_trig(sp.sin(2 * sp.atan(Rational(9, 40)))),
    70: lambda: Matrix([[13, -4], [9, 7]]).det(),
    77: lambda: prod(
        point.x
        for point in Circle((0, 0), 1).intersection(Circle((Rational(5, 4), Rational(3, 4)), 1))
    ),
    84: lambda: sp.expand_trig(sp.tan(2 * sp.atan(Rational(2, 7)) + sp.atan(Rational(3, 4)))),
    91: lambda: Plane((1, -1, 1), normal_vector=(2, -6, 9)).distance(Point(9, -4, 7)),
    98: lambda: Matrix([4, -1, 6]).cross(Matrix([2, 7, -3])),
}


@each_problem_in("Geometry", "Precalculus")
def test_the_answer_follows_from_the_givens(number):
    assert_is_answer(RECOMPUTED[number](), number)
