"""Runs a program inside the sandbox, forgiving what models often get wrong."""

import ast
import io
import random
import sys
import traceback
from contextlib import redirect_stdout, suppress
from typing import Any

if sys.platform != "wasi":
    raise ImportError("programs are executed only inside the sandbox")

_FILE = "<program>"


class _OutputLimit(BaseException):
    """Not an Exception, so that the program's own handlers let it through."""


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


def execute(code: str, earlier: list[str], limit: int) -> tuple[str, str | None]:
    """Return what was printed, and the error if there was one."""
    random.seed(0)
    sys.set_int_max_str_digits(0)
    missing: dict[str, ImportError] = {}
    names = {"__name__": "__main__", "__missing__": missing, "exit": sys.exit, "quit": sys.exit}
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
