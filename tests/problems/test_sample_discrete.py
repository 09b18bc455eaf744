"""Recomputes the sample's arithmetic, number theory and counting, mostly by brute force."""

from itertools import accumulate, combinations, count, permutations, product
from math import factorial, gcd, isqrt, lcm, prod

from sympy import Rational, divisors, isprime, solve, sympify
from sympy.abc import x
from test_sample import assert_is_answer, each_problem_in, only


def span(first, last):
    return range(first, last + 1)


def mean(values):
    values = list(values)
    return Rational(sum(values), len(values))


def chance(outcomes):
    return mean(map(int, outcomes))


RECOMPUTED = {
    # Prealgebra
    1: lambda: 9 * 24 - 133,
    8: lambda: Rational(7, 8) - Rational(1, 3) + Rational(1, 6),
    15: lambda: next(t for t in count(1) if t % 28 == t % 42 == t % 60 == 0),
    22: lambda: 240 * Rational(85, 100) * Rational(105, 100),
    29: lambda: only(13 * k for k in range(1, 999) if 8 * (5 * k + 36) == 7 * 8 * k),
    36: lambda: only(n for n in range(999) if 118 + 143 + 97 + 152 + n == 5 * 131),
    43: lambda: 135 - 48 + 4 * 16,
    50: lambda: only(solve((180 * Rational(85, 100) - x) / (180 - x) - Rational(28, 100))),
    57: lambda: 2 / (Rational(1, 9) + Rational(1, 33)),
    64: lambda: sum(
        ((a in (1, 7)) + (b in (1, 9)) + (c in (1, 12))) % 2
        for a, b, c in product(span(1, 7), span(1, 9), span(1, 12))
    ),
    71: lambda: sympify("0.4[63] + 0.[2]"),
    78: lambda: only(97 - both for both in range(83) if 97 + 82 - both + 23 == 164),
    85: lambda: Rational(432, 6) / 3,
    92: lambda: sum(22 + 3 * row for row in range(17)) - 609,
    99: lambda: list(accumulate(len(str(n)) for n in range(1, 999))).index(1131) + 1,
    # Number Theory
    4: lambda: 2749 % 53,
    11: lambda: next(n for n in count(1) if (n % 9, n % 11, n % 13) == (4, 7, 2)),
    18: lambda: sum(filter(isprime, span(100, 120))),
    25: lambda: max(d for d in span(1, 476) if 476 % d == 1092 % d == 0),
    32: lambda: sum(
        lcm(a, b) == 4200 and gcd(a, b) > 1 for a, b in product(divisors(4200), repeat=2)
    ),
    39: lambda: 13**403 % 1000,
    46: lambda: sum((pow(3, n, 35) - n * n) % 35 == 0 for n in span(1, 4200)),
    53: lambda: sum(n for n in span(1, 9999) if (n * n + 59) % (n + 9) == 0),
    60: lambda: only(n for n in range(211) if 37 * n % 211 == 5),
    67: lambda: int("3146", 7),
    74: lambda: max(k for k in range(250) if factorial(250) % 18**k == 0),
    81: lambda: sum(11880 % d == 0 for d in span(1, 11880)),
    88: lambda: min((a, b) for a in span(1, 600) for b in range(1, a) if a * a - b * b == 1147),
    95: lambda: sum(
        n for n in span(1, 9999) if isqrt(square := n * n + 46 * n + 124) ** 2 == square
    ),
    # Counting & Probability
    5: lambda: len(list(product(range(6), range(11), range(4)))),
    12: lambda: sum(sum(four) == 17 for four in product(span(1, 9), repeat=4)),
    19: lambda: sum(
        len(set(ring)) == 4 and all(ring[i] != ring[i - 1] for i in range(7))
        for ring in product(range(4), repeat=7)
    ),
    26: lambda: mean(max(three) for three in combinations(span(1, 14), 3)),
    33: lambda: sum(len(set(str(n))) == 4 for n in span(6501, 9999)),
    40: lambda: len(list(combinations(range(13), 4))),
    47: lambda: chance(
        len(set(socks)) == 2 for socks in combinations("b" * 6 + "g" * 5 + "w" * 4, 3)
    ),
    54: lambda: len(set(permutations("TATTOOS"))),
    61: lambda: chance(marble != "y" for marble in "g" * 14 + "y" * 10 + "b" * 18),
    68: lambda: sum(not subset & subset << 3 for subset in range(2**14)),
    75: lambda: chance("HHH" not in "".join(flips) for flips in product("HT", repeat=11)),
    82: lambda: chance(4 in dice for dice in product(span(1, 6), repeat=4) if prod(dice) % 4 == 0),
    89: lambda: sum(sum(step < 5 for step in ups) != 2 for ups in combinations(range(12), 5)),
    96: lambda: chance(a + b >= 12 for a, b in product(span(1, 8), repeat=2)),
}


@each_problem_in("Prealgebra", "Number Theory", "Counting & Probability")
def test_the_answer_follows_from_the_givens(number):
    assert_is_answer(RECOMPUTED[number](), number)
