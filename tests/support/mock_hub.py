"""A model hub on 127.0.0.1 that can be told to misbehave."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "c0ffee" + "0" * 34


class MockHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}  # name -> file name -> bytes
        self.faults = {}  # name -> refused, gated, bad token, down, cut, corrupt or silent
        self.can_list = True
        self.blips = {}  # a request's place in `requests` -> the status that it gets instead
        self.xet_status = None  # if set, large files are offered by Xet, which answers with this
        self.requests = []  # (method, path)
        self.flowing = threading.Event()  # while it is clear, large downloads stall half way
        self.flowing.set()
        self.stalled = threading.Event()
        self.stopped = threading.Event()

    def publish(self, repository, folder):
        self.repositories[repository] = {file.name: file.read_bytes() for file in folder.iterdir()}

    def downloads(self):
        gets = [path for method, path in self.requests if method == "GET" and "/resolve/" in path]
        return [path.split("/", 5)[5] for path in gets]

    def stop(self):
        self.stopped.set()
        self.flowing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Tests kill clients on purpose."""


@contextmanager
def serving():
    hub = MockHub()
    threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield hub
    finally:
        hub.stop()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests.append((self.command, path))
        if status := hub.blips.get(len(hub.requests) - 1):
            self._reply(status, {"Retry-After": "3"} if status == 429 else {})
        elif path == "/xet-token":
            grant = {"Cas-Url": f"{hub.url}/xet", "Access-Token": "mock", "Token-Expiration": 2**33}
            self._reply(200, {f"X-Xet-{key}": str(value) for key, value in grant.items()})
        elif path.startswith("/xet/"):
            self._reply(hub.xet_status)
        else:
            self._serve_repository(path)

    do_HEAD = do_GET

    def _serve_repository(self, path):
        hub = self.server
        is_listing = path.startswith("/api/models/")
        parts = path.removeprefix("/api/models").split("/", 5)
        name = "/".join(parts[1:3])
        fault, files = hub.faults.get(name), hub.repositories.get(name)
        if fault == "silent":
            hub.stopped.wait(30)
        elif is_listing and not hub.can_list:
            self._reply(404)
        elif fault in ("refused", "down"):
            self._reply(403 if fault == "refused" else 503)
        elif fault == "gated" and not is_listing:
            self._reply(401, {"X-Error-Code": "GatedRepo"})
        elif fault == "bad token":
            self._reply(401, {"X-Error-Message": "Invalid credentials in Authorization header"})
        elif files is None:
            self._reply(401, {"X-Error-Code": "RepoNotFound"})
        elif is_listing:
            listing = {"id": name, "siblings": [{"rfilename": file} for file in files]}
            self._reply(200, body=json.dumps(listing).encode())
        elif parts[5] in files:
            self._send_file(files[parts[5]], fault)
        else:
            self._reply(404, {"X-Error-Code": "EntryNotFound"})

    def _send_file(self, content, fault):
        headers = {"X-Repo-Commit": COMMIT, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}
        if self.server.xet_status and len(content) > 100_000:
            route = f"{self.server.url}/xet-token"
            headers |= {"X-Xet-Hash": "ab" * 32, "X-Xet-Refresh-Route": route}
        self._send_headers(200, headers, len(content))
        if self.command == "HEAD":
            return
        if fault == "corrupt":
            content = content[:-1] + bytes([content[-1] ^ 1])
        half = len(content) // 2
        self.wfile.write(content[:half])
        if len(content) > 100_000 and not self.server.flowing.is_set():
            self.server.stalled.set()
            self.server.flowing.wait(30)
        if fault != "cut":
            self.wfile.write(content[half:])

    def _reply(self, status, headers=None, body=b""):
        self._send_headers(status, headers or {}, len(body))
        if self.command == "GET":
            self.wfile.write(body)

    def _send_headers(self, status, headers, length):
        self.send_response(status)
        for key, value in {**headers, "Content-Length": str(length)}.items():
            self.send_header(key, value)
        self.end_headers()

    def log_message(self, *args):
        pass
