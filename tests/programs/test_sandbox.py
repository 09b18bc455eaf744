"""What a program can do in the sandbox, what it cannot, and what is forgiven."""

import socket
from importlib.metadata import PackageNotFoundError
from unittest.mock import Mock

import pytest

from mcts_cpu import InputError, Solver, is_correct, run_program
from mcts_cpu.core.driver import complete
from mcts_cpu.programs import sandbox, start_program

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("print(6 * 7)", "42"),
        ("x = 6\nx * 7", "42"),
        ("def f():\n    return 42\nanswer = f()", "42"),
        ("print(1)\nx = 2", "1"),
        ("import numpy as np, math\nimport matplotlib.pyplot as plt\nmath.comb(5, 2)", "10"),
        ("from math import isqrt, nothing\nisqrt(17)", "4"),
        ("try:\n    import numpy\nexcept ImportError:\n    print('none')", "none"),
        ("if __name__ == '__main__':\n    print('é')\n    exit()\n    print(2)", "é"),
        ("len(str(2 ** 20000))", "6021"),
        ("from sympy import *\nx = symbols('x')\nintegrate(x * exp(-x), (x, 0, oo))", "1"),
        ("import sympy as sp\nx = sp.Symbol('x', real=True)\nsp.solve(abs(x) - 2)", "[-2, 2]"),
        ("import sympy\nsympy.latex(sympy.simplify(sympy.sympify('sin(pi/6)')))", r"\frac{1}{2}"),
        ("from sympy.ntheory.modular import crt\ncrt([3, 5], [2, 3])[0]", "8"),
        ("import decimal, itertools, statistics\nstatistics.mean([1, 3])", "2"),
    ],
)
def test_a_program_gives_its_result(code, output):
    assert run_program(code) == (output, None)


def as_route(code):
    return start_program(code).result()


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("print(1/3 + 1/6, [6/2, 3/4])", "1/2 [3, 3/4]"),
        ("from sympy import sqrt\ns = (5 + 6 + 8) / 2\nsqrt(s) / s", "sqrt(38)/19"),
        ("x = 2\nx /= 8\nprint(x, f'{x:.2f}', 8 ** (1/3))", "1/4 0.25 2"),
        ("import math\nmath.factorial(25) / math.factorial(3)", "2585201673888497664000000"),
        ("len(range(10 / 2))", "5"),
    ],
)
def test_a_models_program_divides_exactly(code, output):
    assert as_route(code) == (output, None)


@pytest.mark.parametrize(
    "code",
    [
        "sum(k / 10 == 0.3 for k in range(9))",
        "sum(1 / n**2 for n in range(1, 5000))",
        "x = 1\nfor _ in range(50):\n    x = (x + 2 / x) / 2\nx",
        "len({a / b for a in range(1, 50) for b in range(1, 50)})",
        "print(1)\n(7 / 2).is_integer()",
        "1 / 0",
        "1 / (",
    ],
)
def test_a_program_that_fractions_do_not_suit_runs_as_plain_python(code):
    assert as_route(code) == run_program(code)


def test_run_program_is_plain_python():
    assert run_program("1 / 4").output == "0.25"


def test_an_exact_result_is_compared_as_maths():
    assert is_correct(run_program("from sympy import sqrt\n1 / sqrt(2)").output, r"\frac1{\sqrt2}")
    assert is_correct(run_program("import fractions\nrepr(fractions.Fraction(6, 8))").output, ".75")


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("x = 0\nprint(1 / x)", "ZeroDivisionError: division by zero (line 2: print(1 / x))"),
        ("import numpy as np\nnp.sqrt(4)", "ModuleNotFoundError: No module named 'numpy'"),
        ("print(1", "SyntaxError"),
        ("def f():\n    return f()\nf()", "RecursionError"),
        ("x = bytearray(1 << 30)", "MemoryError"),
        ("x = []\nwhile True:\n    x.append(bytes(1 << 22))", "MemoryError"),
        ("input()", "EOFError"),
        ("import os\nos._exit(3)", "SystemError"),
    ],
)
def test_an_error_is_named_and_the_next_program_runs(code, error):
    assert run_program(code).error.startswith(error)
    assert run_program("1").output == "1"


def test_output_is_bounded_and_kept():
    output, error = run_program("while True:\n    print('a' * 99)")
    assert 9_900 < len(output) <= 10_000 and "output is over" in error


@pytest.mark.parametrize("code", ["while True: pass", "import time\ntime.sleep(600)"])
def test_time_is_bounded(code, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sandbox._worker(), "seconds", 0.5)
        assert run_program(code).error.startswith("TimeoutError")
    assert run_program("2").output == "2"


def test_a_program_reaches_no_file_process_or_variable(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hidden")
    made = tmp_path / "made.txt"
    for code in (
        f"open({str(secret)!r}).read()",
        f"open({str(made)!r}, 'w')",
        "import os\nos.listdir('/')",
        f"import os\nos.system('touch {made}')",
        f"import subprocess\nsubprocess.run(['touch', {str(made)!r}])",
    ):
        result = run_program(code)
        assert result.error and not result.output
    assert not made.exists()
    assert run_program("import os\ndict(os.environ)").output == "{}"


def test_a_program_reaches_no_socket():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        result = run_program(f"import _socket\n_socket.socket().connect({server.getsockname()})")
        assert result.error
        with pytest.raises(BlockingIOError):
            server.accept()


def test_nothing_lasts_between_programs_but_what_is_handed_on():
    run_program("import math\nmath.pi = 3\nkept = 1")
    assert run_program("import math\nprint(math.pi > 3)\nkept").output == "True"

    def task():
        return (yield start_program("a + 1", ["a = 1\nprint('not shown')\n1 / 0"]))

    assert complete(task(), None) == ("2", None)


def test_the_executor_refuses_to_load_in_the_host():
    with pytest.raises(ImportError, match="only inside the sandbox"):
        import mcts_cpu.programs.guest.executor  # noqa: F401


def test_without_a_sandbox_the_route_is_off_and_the_solver_says_so(tiny_model, monkeypatch):
    def version(name):
        raise PackageNotFoundError(name)

    monkeypatch.setattr(sandbox, "version", version)
    monkeypatch.setattr(sandbox, "_worker", sandbox._worker.__wrapped__)
    with pytest.raises(InputError, match="needs componentize-py"):
        run_program("1")
    with pytest.warns(match="program route is off"):
        assert Solver(tiny_model, routes="prose,program").settings.policy.routes == "prose"


def test_the_sandbox_is_built_before_the_model_takes_its_memory(tiny_model, monkeypatch):
    calls = Mock()
    calls.load.side_effect = MemoryError
    monkeypatch.setattr("mcts_cpu.policy.model_policy.require_sandbox", calls.build)
    monkeypatch.setattr("mcts_cpu.engine.engine.Engine", calls.load)
    with pytest.raises(MemoryError):
        Solver(tiny_model, routes="prose,program")
    assert [name for name, *_ in calls.mock_calls] == ["build", "load"]


def test_what_is_no_program_is_refused():
    with pytest.raises(InputError, match="must be text"):
        run_program(b"1")
