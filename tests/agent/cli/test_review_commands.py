import re
import signal
from io import StringIO
from pathlib import Path

import httpx
import pytest

from agent.review import accounts
from agent.service.desk import Desk
from tests.support import inbox
from tests.support.program import Program, quoteproof, until


@pytest.fixture
def revision():
    with Desk() as desk:
        inbox.read(desk, inbox.request(1), inbox.revision(2, of=1, quantity=350), inbox.injection(3))


def test_a_revised_request_is_approved_as_it_is_and_leaves_the_queue(revision):
    assert [line["id"] for line in quoteproof("review", "list", "--json").lines] == [2, 3]
    assert quoteproof("review", "approve", 2) == (0, "Approved record 2.\n", "")
    assert quoteproof("review", "reject", 3).status == 0
    assert quoteproof("review", "list", "--json").lines == []
    approved = quoteproof("export", "--format", "jsonl").lines[1]
    assert (approved["route"], approved["items"][0]["quantity"]["normalized"]) == ("verified", "350")
    assert approved["provenance"]["review"]["by"].startswith("terminal")


def test_a_bad_decision_is_one_line_and_changes_nothing(revision):
    assert quoteproof("review", "approve", 9) == (1, "", "quoteproof: There is no mail 9.\n")
    assert "Look at record 2" in quoteproof("review", "approve", 1).err
    assert quoteproof("review", "approve", 2, "--set", "items[0].quantity=lots").status == 1
    assert quoteproof("review", "approve", 2, "--set", "350").status == 2
    assert quoteproof("show", 2, "--json").lines[0]["state"] == "review"


def test_exported_decisions_are_scored_by_eval():
    with Desk() as desk:
        inbox.read(desk, inbox.request(1))
    quoteproof("review", "reopen", 1)
    quoteproof("review", "approve", 1, "--set", "items[0].quantity=250")
    assert quoteproof("review", "export", "labelled").out == "Wrote 1 labelled mail to labelled.\n"
    assert Path("labelled/mail-000001.eml").read_bytes() == inbox.request(1)
    [report] = quoteproof("eval", "labelled", "--json", "--details").lines
    assert any("quantity" in miss and "labelled '250'" in miss for miss in report["misses"])


def test_accounts_are_added_listed_given_a_new_password_and_removed(monkeypatch):
    monkeypatch.setattr("sys.stdin", StringIO("first password\nsecond password\nshort\n"))
    assert quoteproof("user", "add", "Ana").status == quoteproof("user", "password", "ana").status == 0
    assert quoteproof("user", "add", "ben") == (1, "", "quoteproof: A password needs at least 10 characters.\n")
    with Desk() as desk:
        assert accounts.sign_in(desk, "ana", "second password", "")
    assert quoteproof("user", "list").out.startswith("ana\t")
    quoteproof("user", "remove", "ana")
    assert quoteproof("user", "list").out == ""


def test_serve_answers_a_token_until_it_is_revoked_and_stops_on_sigterm():
    headers = {"Authorization": f"Bearer {quoteproof('token', 'add', 'crm').out.strip()}"}
    assert quoteproof("token", "list").out.startswith("crm\t")
    with Program("serve", "--port", "0", env={}) as server:
        url = until(lambda: re.search(r"http://127.0.0.1:\d+", server.log))[0]
        with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as api:
            assert api.get("/api/records").status_code == 200
            quoteproof("token", "remove", "crm")
            assert api.get("/api/records").status_code == 401
        assert server.end(signal.SIGTERM) == 0


def test_rejecting_a_follow_up_says_when_that_closes_a_cleared_request(revision):
    assert "record 1 does not come back" in quoteproof("review", "reject", 2).out
    assert quoteproof("review", "reject", 3).out == "Rejected record 3.\n"
