"""An HTTP server on loopback that answers by a function, and spoils writes on request."""

import json
from collections import deque
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread
from urllib.parse import parse_qsl, unquote, urlsplit

DROP_ANSWER = "drop the answer after the commit"
DROP_REQUEST = "drop the request unread"


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


class Stall:
    """Stops a write before or after its commit until `go` is set."""

    def __init__(self, committed):
        self.committed, self.reached, self.go, self.done = committed, Event(), Event(), Event()

    def wait(self):
        self.reached.set()
        assert self.go.wait(120)


class Front:
    """Writes use up `faults` in turn: None, a DROP, a Stall, or (status, headers). `outage` meets every call."""

    def __init__(self):
        self.faults, self.outage, self.writes, self._lock = deque(), None, [], Lock()

    def answer(self, request):
        """A status and a JSON-able body."""
        raise NotImplementedError

    def is_write(self, request):
        raise NotImplementedError

    def __enter__(self):
        front = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                if reply := front._handle(Request(self.command, self.path, self.headers, body)):
                    status, headers, content = reply
                    content = json.dumps(content).encode()
                    self.send_response(status)
                    for name, value in {"Content-Length": len(content), **headers}.items():
                        self.send_header(name, value)
                    try:
                        self.end_headers()
                        self.wfile.write(content)
                    except ConnectionError:
                        pass

            do_POST = do_PUT = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _handle(self, request):
        fault = self.outage
        if not fault and self.is_write(request):
            with self._lock:
                self.writes.append(request)
                fault = self.faults.popleft() if self.faults else None
        if isinstance(fault, tuple):
            return *fault, {"message": "Try again later"}
        if fault == DROP_REQUEST:
            return None
        stall = fault if isinstance(fault, Stall) else None
        if stall and not stall.committed:
            stall.wait()
        with self._lock:
            status, content = self.answer(request)
        if stall:
            stall.done.set()
            stall.wait()
        return None if fault == DROP_ANSWER else (status, {}, content)
