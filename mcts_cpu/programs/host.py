"""The sandbox's child process: a new WebAssembly instance for each program, granted nothing.

Time is limited by killing this process, since wasmtime's own deadline does not end a sleep.
"""

import json
import sys

from wasmtime import Config, Engine, Store, Trap, WasiConfig, WasmtimeError
from wasmtime.component import Component, Linker

from mcts_cpu.core.worker import serve

MEMORY_BYTES = 512 << 20
OUTPUT_CHARACTERS = 10_000


def new_engine() -> Engine:
    return Engine(Config())


def main(image: str) -> None:
    engine = new_engine()
    component = Component.deserialize_file(engine, image)
    linker = Linker(engine)
    linker.add_wasip2()

    def run(code: str, earlier: list[str], exact: bool) -> tuple[str, str | None]:
        with Store(engine) as store:
            store.set_wasi(WasiConfig())
            store.set_limits(memory_size=MEMORY_BYTES)
            try:
                function = linker.instantiate(store, component).get_func(store, "run")
                assert function
                reply = function(store, json.dumps([code, earlier, OUTPUT_CHARACTERS, exact]))
                output, error = json.loads(reply)
            except (Trap, WasmtimeError, ValueError, TypeError) as trap:
                if "stack" in str(trap).rpartition("Caused by")[2]:
                    return "", "RecursionError: the calls went too deep"
                return "", "SystemError: the program crashed its interpreter"
        # The program can tamper with the executor that it runs under, so the reply is not trusted.
        return _bounded(output), None if error is None else _bounded(error)

    serve(run)


def _bounded(text: object) -> str:
    return str(text)[:OUTPUT_CHARACTERS].encode(errors="replace").decode()


if __name__ == "__main__":
    main(sys.argv[1])
