"""One installation with a real mailbox and a webhook, the ways to break it, and what must hold afterwards."""

import json
import os
import resource
import signal
import threading
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from sqlalchemy import Engine, event

from agent.flow import Flow
from agent.service import intake
from tests.support import inbox
from tests.support.program import quoteproof


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        with suppress(ValueError, ConnectionError):  # The sender was killed.
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if not self.server.down:
                item = body["data"]["items"][0]
                line = item["part_number"]["normalized"], item["quantity"]["normalized"]
                self.server.keys[line].add(self.headers["webhook-id"])
            self.send_response(503 if self.server.down else 204)
            self.send_header("Content-Length", "0")
            self.end_headers()

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`keys` holds the idempotency keys under which each line reached the ERP."""

    def __init__(self, desk, database_url, account):
        super().__init__(("127.0.0.1", 0), _Hook)
        self.desk, self.account = desk, account
        self.keys, self.down, self.sent = defaultdict(set), False, 0
        self.env = account.environment() | {
            "QUOTEPROOF_DATABASE_URL": database_url,
            "QUOTEPROOF_MAILBOX__POLL_SECONDS": "1",
            "QUOTEPROOF_WEB__ENABLED": "false",
            "QUOTEPROOF_ERP__KIND": "webhook",
            "QUOTEPROOF_ERP__URL": f"http://127.0.0.1:{self.server_port}/",
            "QUOTEPROOF_ERP__SECRET": "whsec_c2VjcmV0IG9mIHRoZSB0ZXN0cyBvbmx5",
        }
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def send(self, rounds, padding=b""):
        """Each round is three clean requests, an injection and an auto-reply."""
        kinds = [inbox.request] * 3 + [inbox.injection, inbox.auto_reply]
        numbers = range(self.sent, self.sent + 5 * rounds)
        self.account.append(*(padding + kinds[number % 5](number) for number in numbers))
        self.sent += 5 * rounds

    def run_once(self, **env):
        return quoteproof("run", "--once", env=self.env | env)

    def finished(self):
        states = inbox.states(self.desk)
        return len(states) == self.sent and not {"waiting", "working"} & set(states)

    def check(self):
        """No mail lost, no record or quotation doubled, nothing unverified pushed."""
        assert quoteproof("push", env=self.env).status == 0
        found = [(mail.message_id, record and record.state) for mail, record, _ in inbox.stored(self.desk)]
        states = ["verified"] * 3 + ["review", "ignored"]
        assert found == [(f"<m{number}@mail.example>", states[number % 5]) for number in range(self.sent)]
        clean = {(f"HX-{1000 + number}", "200"): 1 for number in range(self.sent) if number % 5 < 3}
        assert {line: len(keys) for line, keys in self.keys.items()} == clean


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def die_at_step(step):
    """Before or after a statement, or on the brink of a commit."""
    steps = count(1)
    for name in ("before_cursor_execute", "after_cursor_execute", "commit"):
        event.listen(Engine, name, lambda *_: next(steps) == step and _die())


def die_on(words):
    run = Flow.run
    Flow.run = lambda self, raw, *more, **options: _die() if words in raw else run(self, raw, *more, **options)


def die_in_a_poll():
    intake.poll = lambda *_: _die()


def sweep_soon():
    from agent.service import worker

    worker.HEARTBEAT_SECONDS, worker.DEAD_SECONDS = 0.5, 3


def limit_files_to(size):
    """To SQLite, a write past this limit fails as one to a full disk does."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
