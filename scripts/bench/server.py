"""`llama-server` drawing whole solutions. Each problem keeps to a slot, which caches its prompt."""

import json
import os
import re
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

import llama_cpp

from mcts_cpu.core.requests import BudgetSpent, Generate
from mcts_cpu.engine.log import capture_log
from mcts_cpu.rewards import matches

from .measuring import Measurement, PeakMemory, Tally, start_scorer, warm_up_request
from .rivals import Speller, Stream, Writer, note_prompt, seed_of
from .workload import Question, Workload

_LOOPBACK = "127.0.0.1"
_PATIENCE_SECONDS = 600
_UNMAPPED = {"LLAMA_ARG_MMAP": "0", "LLAMA_ARG_LOAD_MODE": "none"}
"""Weights are loaded as ours are. Builds spell the flag differently, but ignore a variable."""


class ServerError(Exception):
    """llama-server would not start, or refused a request."""


def run(workload: Workload, command: Sequence[str]) -> Measurement:
    """`command` is the program, and any arguments that are to follow the benchmark's own."""
    memory = PeakMemory()
    start_scorer()
    slots = min(len(workload.questions), workload.settings.engine.parallel or 1)
    idle: SimpleQueue[Writer] = SimpleQueue()

    def draw_solutions(question: Question) -> Tally:
        writer, start = idle.get(), policy.start(question.text)
        start.prompt.meter.deadline, drawn = deadline, 0
        try:
            while drawn < workload.settings.search.iterations and time.monotonic() < deadline:
                state = start
                while not (state.steps and state.steps[-1].is_final):
                    state = state.then(writer.complete(policy.next_step(state, drawn)))
                writer.hang_up()
                matches(state.answer, question.answer)
                drawn += 1
        except BudgetSpent:
            writer.hang_up()
        finally:
            idle.put(writer)
        return Tally.of(start.prompt.meter)

    def warm_up(slot: int) -> None:
        writer = Writer(partial(_call, port, slot), speller.vocabulary)
        writer.write(warm_up_request(policy))
        idle.put(writer)

    # The server stops before the pool is waited for, so Ctrl-C ends the requests in flight.
    with (
        _spelling(workload) as speller,
        ThreadPoolExecutor(slots) as pool,
        _serving(command, workload, slots) as (port, build),
    ):
        policy = speller.policy()
        list(pool.map(warm_up, range(slots)))
        started, deadline = time.perf_counter(), time.monotonic() + workload.seconds
        tallies = list(pool.map(draw_solutions, workload.questions))
        seconds = time.perf_counter() - started
        return Measurement(
            seconds=seconds, peak_bytes=memory.finish(), tallies=tallies, build=build
        )


def _call(port: int, slot: int, request: Generate) -> Stream:
    """Streamed, so that the solution can be ended by the product's rules: hanging up stops it."""
    body = {
        "prompt": list(request.tokens),
        "n_predict": request.max_tokens,
        "id_slot": slot,
        "cache_prompt": True,
        "samplers": ["top_k", "temperature", "top_p"],
        "temperature": request.sampling.temperature,
        "top_k": request.sampling.top_k,
        "top_p": request.sampling.top_p,
        "seed": seed_of(request),
        "stream": True,
        "return_tokens": True,
        "timings_per_token": True,
    }
    with closing(HTTPConnection(_LOOPBACK, port, timeout=_PATIENCE_SECONDS)) as connection:
        connection.request("POST", "/completion", json.dumps(body))
        with connection.getresponse() as response:
            if response.status != 200:
                raise ServerError(response.read().decode(errors="replace"))
            events = (json.loads(line[5:]) for line in response if line.startswith(b"data:"))
            for number, event in enumerate(events):
                if fault := event.get("error"):
                    if fault["message"].startswith("Failed to parse input"):
                        return  # how it ends a text that is not UTF-8
                    raise ServerError(fault["message"])
                if number == 0:
                    note_prompt(request, event["timings"]["prompt_n"])
                if not event["stop"]:
                    yield from event["tokens"]


@contextmanager
def _spelling(workload: Workload) -> Iterator[Speller]:
    capture_log()
    params = llama_cpp.llama_model_default_params()
    params.vocab_only = True
    model = llama_cpp.llama_model_load_from_file(bytes(workload.model.path), params)
    assert model is not None
    try:
        yield Speller(model, workload)
    finally:
        llama_cpp.llama_model_free(model)


@contextmanager
def _serving(command: Sequence[str], workload: Workload, slots: int) -> Iterator[tuple[int, str]]:
    """Give the port of a server that is ready, and the name of its build."""
    with socket.create_server((_LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    program, *extra = command
    address = ["--host", _LOOPBACK, "--port", str(port)]
    arguments = [program, *_arguments(workload, slots), *extra, *address]
    with TemporaryDirectory() as folder, (log := Path(folder, "log")).open("wb") as output:
        process = subprocess.Popen(
            arguments, stdout=output, stderr=output, env=os.environ | _UNMAPPED
        )
        try:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not _is_ready(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    last_words = log.read_text(errors="replace").strip().splitlines()[-3:]
                    raise ServerError(f"it did not start: {' '.join(last_words)}")
                time.sleep(0.2)
            yield port, _build(program, log.read_text(errors="replace"))
        finally:
            process.kill()
            process.wait()


def _arguments(workload: Workload, slots: int) -> list[str]:
    options = workload.settings.engine
    values = {
        "--model": workload.model.path,
        "--parallel": slots,
        "--ctx-size": options.cache_tokens,
        "--threads": options.threads,
        "--threads-batch": options.threads,
        "--gpu-layers": "all" if options.gpu_layers < 0 else options.gpu_layers,
        "--flash-attn": "on",
        "--cache-type-k": options.cache_type,
        "--cache-type-v": options.cache_type,
        # Otherwise a slot that is idle between two solutions has its cache moved out and back.
        "--cache-ram": 0,
    }
    return [*(str(part) for pair in values.items() for part in pair), "--kv-unified"]


def _is_ready(port: int) -> bool:
    with suppress(OSError), closing(HTTPConnection(_LOOPBACK, port, timeout=5)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def _build(program: str, log: str) -> str:
    """Its version and compiler, and the processor's features that it uses."""
    said = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    version = re.findall(r"^(?:version|built with).*", said.stdout + said.stderr, re.MULTILINE)
    features = re.findall(r"system_info: [^|]*\| (.*)", log)[:1]
    return "; ".join([*version, *(each.strip(" |") for each in features)])
