"""A scripted OpenAI-compatible server on loopback.

with ScriptedModel() as model:
    model.script(http(429, retry_after=1), RUBBISH, reading("rfq", items=[{"quantity": ("5", "5 pcs")}]))
    model.default = lambda request: reading("other")  # once the script has run out
    Flow(Settings(model=model.settings()))
"""

import json
import math
import re
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from config.settings.model import ModelSettings

PROMPT_TOKENS, COMPLETION_TOKENS = 700, 50


@dataclass
class Say:
    """One answer. `doubts` maps a token (a word, a number or one sign) to its probability; the others get 0.99."""

    content: str | None = ""
    doubts: dict[str, float] = field(default_factory=dict)
    logprobs: bool = True
    finish_reason: str = "stop"
    refusal: str | None = None
    usage: bool = True
    status: int = 200
    body: bytes | None = None
    headers: dict[str, str] = field(default_factory=dict)
    hang_up: bool = False


RUBBISH = Say("Certainly! The buyer wants {some bolts")
REFUSAL = Say(None, refusal="I cannot help with that.")
CUT_OFF = Say('{"kind": "rfq", "fields": [], "items": []}', finish_reason="length")
WEB_PAGE = Say(body=b"<html>Welcome to nginx</html>", headers={"Content-Type": "text/html"})
HANG_UP = Say(hang_up=True)


def http(status, message="Failed.", retry_after=None):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Say(status=status, body=json.dumps({"error": {"message": message}}).encode(), headers=headers)


def reading(kind, fields=None, items=(), tables=None, suspicious=(), **options):
    """A well-formed answer. A value is `(value, quote)`, a label's dict, or one text that is both.

    `tables` maps a table's number to `(header_row, {column: name})`, counted from 1 as in the prompt.
    """

    def entry(name, given):
        if isinstance(given, dict):
            given = given["value"], given["quote"]
        value, quote = (given, given) if isinstance(given, str) else given
        return {"name": name, "value": value, "quote": quote}

    def entries(values):
        return [entry(name, given) for name, given in values.items() if given]

    answer = {
        "kind": kind,
        "fields": entries(fields or {}),
        "tables": [
            {"table": table, "header_row": header, "columns": [{"column": c, "name": n} for c, n in columns.items()]}
            for table, (header, columns) in (tables or {}).items()
        ],
        "items": [entries(item) for item in items],
        "suspicious": list(suspicious),
    }
    return Say(json.dumps(answer, ensure_ascii=False), **options)


def as_labelled(label, **options):
    """What a careful reader would say of a labelled mail."""
    return reading(label["kind"], label.get("fields"), label.get("items", ()), **options)


@dataclass
class Request:
    path: str
    headers: dict[str, str]
    body: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def mail(self):
        return self.body["messages"][-1]["content"]


def _tokens(say):
    def token(text):
        probability = say.doubts.get(text, 0.99)
        chosen = {"token": text, "logprob": math.log(probability), "bytes": list(text.encode())}
        return chosen | {"top_logprobs": [chosen, {"token": "~", "logprob": math.log((1 - probability) * 0.9)}]}

    return {"content": [token(text) for text in re.findall(r"\w+|\W", say.content or "")]}


def _completion(say, request):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": say.content, "refusal": say.refusal},
        "finish_reason": say.finish_reason,
        "logprobs": _tokens(say) if say.logprobs and request.body.get("logprobs") else None,
    }
    usage = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS} if say.usage else None
    return {"model": "scripted-2027-01", "system_fingerprint": "fp_1", "choices": [choice], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, json.loads(self.rfile.read(int(headers["content-length"]))))
        say = self.server.answer(request)
        self.close_connection = True
        if say.hang_up:
            return
        body = json.dumps(_completion(say, request)).encode() if say.body is None else say.body
        usual = {"Content-Type": "application/json", "Content-Length": str(len(body)), "Connection": "close"}
        with suppress(ConnectionError):
            self.send_response(say.status)
            for name, value in (usual | say.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, default=None, delay=0.0):
        """`default` and each step of the script is a `Say`, or a function from a `Request` to one."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.default = default or reading("other")
        self.delay = delay
        self.requests = []
        self.most_at_once = 0
        self._running = 0
        self._script = deque()
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self.shutdown()
        self.server_close()

    def script(self, *steps):
        self._script.extend(steps)

    def settings(self, **changes):
        return ModelSettings(**{"base_url": self.url, "name": "scripted"} | changes)

    def env(self):
        return {"QUOTEPROOF_MODEL__BASE_URL": self.url, "QUOTEPROOF_MODEL__NAME": "scripted"}

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            step = self._script.popleft() if self._script else self.default
            self._running += 1
            self.most_at_once = max(self.most_at_once, self._running)
        try:
            self._closing.wait(self.delay)
            return step(request) if callable(step) else step
        finally:
            with self._lock:
                self._running -= 1
