"""Runs a program inside the sandbox, forgiving what models often get wrong."""

import ast
import io
import random
import sys
import traceback
from contextlib import redirect_stdout, suppress
from typing import Any

from sympy import Rational

if sys.platform != "wasi":
    raise ImportError("programs are executed only inside the sandbox")

_FILE = "<program>"
_MOST_FRACTIONS = 500
_LARGEST_DENOMINATOR = 10**40


class _OutputLimit(BaseException):
    """Not an Exception, so that the program's own handlers let it through."""


class _Approximating(BaseException):
    """Exact division does not suit this program."""


class _Output(io.StringIO):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def write(self, text: str) -> int:
        room = self._limit - self.tell()
        super().write(text[:room])
        if len(text) > room:
            raise _OutputLimit
        return len(text)


class _OptionalImports(ast.NodeTransformer):
    """An import that fails is noted, and is an error only once its name is used."""

    def visit_Try(self, node: ast.Try) -> ast.AST:
        return node

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        if getattr(node, "module", "") == "__future__":
            return []
        statements = []
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            source = f"try: pass\nexcept ImportError as _error: __missing__[{name!r}] = _error"
            [guard] = ast.parse(source).body
            assert isinstance(guard, ast.Try)
            guard.body = [type(node)(**(vars(node) | {"names": [alias]}))]
            statements.append(ast.copy_location(guard, node))
        return [*statements]

    visit_ImportFrom = visit_Import


class _ExactDivision(ast.NodeTransformer):
    """Turns `a / b` into a call, since Python's own quotient is a float."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div):
            return node
        call = ast.Call(ast.Name("__divide__", ast.Load()), [node.left, node.right], [])
        return ast.copy_location(call, node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if not (isinstance(node.op, ast.Div) and isinstance(node.target, ast.Name)):
            return self.generic_visit(node)
        quotient = ast.BinOp(ast.Name(node.target.id, ast.Load()), node.op, node.value)
        value = self.visit(ast.copy_location(quotient, node))
        return ast.copy_location(ast.Assign([node.target], value), node)


class _Divider:
    """Gives up on a loop that approximates, whose fractions would grow without end."""

    def __init__(self) -> None:
        self._fractions = 0

    def __call__(self, left: Any, right: Any) -> Any:
        if type(left) is type(right) is int:
            whole, rest = divmod(left, right)
            quotient = Rational(left, right) if rest else whole
        else:
            quotient = left / right
        if isinstance(quotient, Rational) and quotient.q > 1:
            self._fractions += 1
            if self._fractions > _MOST_FRACTIONS or quotient.q > _LARGEST_DENOMINATOR:
                raise _Approximating
        return quotient


def execute(code: str, earlier: list[str], limit: int, exact: bool) -> tuple[str, str | None]:
    """Return what was printed, and the error if there was one.

    With `exact`, whole numbers divide into fractions, unless the program fails that way.
    """
    if exact and _suits_fractions([*earlier, code]):
        output, error = _execute(code, earlier, limit, _Divider())
        if error is None:
            return output, None
    return _execute(code, earlier, limit, None)


def _suits_fractions(programs: list[str]) -> bool:
    """A fraction does not equal the float that it rounds to, so the two must not meet."""
    nodes: list[ast.AST] = []
    for code in programs:
        with suppress(Exception):
            nodes += ast.walk(ast.parse(code))
    has_decimals = any(isinstance(n, ast.Constant) and type(n.value) is float for n in nodes)
    return not has_decimals and any(isinstance(node, ast.Div) for node in nodes)


def _execute(
    code: str, earlier: list[str], limit: int, divide: _Divider | None
) -> tuple[str, str | None]:
    random.seed(0)
    sys.set_int_max_str_digits(0)
    missing: dict[str, ImportError] = {}
    names = {"__name__": "__main__", "__missing__": missing, "exit": sys.exit, "quit": sys.exit}
    names["__divide__"] = divide
    for each in earlier:
        with suppress(BaseException), redirect_stdout(_Output(limit)):
            _run(each, names)
    output, message = _Output(limit), None
    try:
        with redirect_stdout(output):
            _run(code, names)
    except _OutputLimit:
        message = f"OverflowError: the output is over {limit:,} characters"
    except SystemExit as stop:
        message = f"SystemExit: {stop.code}" if stop.code else None
    except BaseException as error:
        names.clear()  # After a MemoryError, the message needs the room.
        message = _describe(error, code, missing)
    return output.getvalue().rstrip("\n"), message


def _run(code: str, names: dict[str, Any]) -> None:
    """Show a last bare value as a notebook does, or a silent program's last assignment."""
    module = ast.parse(code, _FILE)
    if names["__divide__"]:
        module = ast.fix_missing_locations(_ExactDivision().visit(module))
    last = module.body[-1] if module.body else None
    if isinstance(last, ast.Expr):
        module.body.pop()
    exec(compile(_OptionalImports().visit(module), _FILE, "exec"), names)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), _FILE, "eval"), names)
    elif isinstance(last, ast.Assign) and not sys.stdout.tell():
        value = names.get(getattr(last.targets[0], "id", ""))
    else:
        value = None
    if value is not None:
        print(value)


def _describe(error: BaseException, code: str, missing: dict[str, ImportError]) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == _FILE]
    text = str(error)
    if isinstance(error, SyntaxError):
        lines, text = [error.lineno or 0], error.msg
    elif isinstance(error, NameError) and (
        cause := missing.get(error.name or "", missing.get("*"))
    ):
        error, text = cause, str(cause).partition(" (/")[0]
    source = code.splitlines()
    is_placed = lines and 0 < lines[-1] <= len(source)
    place = f" (line {lines[-1]}: {source[lines[-1] - 1].strip()})" if is_placed else ""
    return f"{type(error).__name__}{text and ': '}{text}{place}"
