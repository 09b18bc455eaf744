"""A server on a free port of 127.0.0.1, in a thread."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

from mcts_cpu.server.app import make_app
from mcts_cpu.server.model import Model


@contextmanager
def serving(load, **options):
    model = Model(load, "stub", None)
    config = uvicorn.Config(
        make_app(model, **options),
        lifespan="off",
        log_level="critical",
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
            model.shut_down()
