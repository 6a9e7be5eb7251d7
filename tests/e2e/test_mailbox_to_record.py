import json
import re
import signal

import httpx
import pytest

from agent import samples
from tests.support.imap import new_account
from tests.support.inbox import request
from tests.support.model import ScriptedModel, reading
from tests.support.program import Program, quoteproof, until

EXPECTED = [
    ("rfq", "verified", [("HB-M12X60", "1200"), ("WS-M12", "2400")]),
    (
        "rfq",
        "verified",
        [("SC-M6X20", "5000"), ("SC-M8X25", "3200"), ("NL-M8", "3200"), ("DP-6X30", "750"), ("CC-40", "400")],
    ),
    ("rfq", "verified", [("TR-M16X1000", "250"), ("HN-M16", "1500"), ("WS-M16", "3000")]),
    ("rfq", "verified", [("WA-M10X90", "200")]),
    ("rfq", "review", [("WA-M10X90", "350")]),
    ("rfq", "review", [("CS-10X120", "80")]),
    ("shipping", "verified", []),
    ("other", "ignored", []),
    ("other", "ignored", []),
]


def items(*lines):
    return reading("rfq", items=[{"part_number": part, "quantity": quantity} for part, quantity in lines])


ANSWERS = {
    "HB-M12X60": items(("HB-M12X60", "1,200 pcs"), ("WS-M12", "2,400 pcs")),
    "AP-7714": reading("rfq", tables={1: (2, {1: "part_number", 2: "product", 3: "quantity", 4: "unit"})}),
    "KF-40518": reading("rfq", tables={1: (1, {2: "part_number", 3: "product", 4: "quantity"})}),
    "site plan": items(("WA-M10X90", "350 pcs")),
    "WA-M10X90": items(("WA-M10X90", "200 pcs")),
    "CS-10X120": items(("CS-10X120", "80 pcs")),
    "MFB2204417": reading("shipping", {"booking_number": "MFB2204417", "eta": "26 February 2027"}),
}


@pytest.mark.parametrize("reader", ["built-in", "model"])
def test_mail_in_a_mailbox_comes_out_as_records(database_url, reader):
    account = new_account()
    account.append(*(file.read_bytes() for file in samples.FILES))
    env = account.environment() | {"QUOTEPROOF_DATABASE_URL": database_url}
    with ScriptedModel(lambda call: next(say for cue, say in ANSWERS.items() if cue in call.mail)) as model:
        env |= model.env() if reader == "model" else {}
        runs = [quoteproof("run", "--once", env=env) for _ in range(2)]
    records = quoteproof("export", "--format", "jsonl", env=env).lines

    def lines(record):
        return [(item["part_number"]["normalized"], item["quantity"]["normalized"]) for item in record["items"]]

    assert [(run.status, run.out) for run in runs] == [(0, "")] * 2
    assert [(record["kind"], record["route"], lines(record)) for record in records] == EXPECTED
    assert "quantity_revised" in {flag["code"] for flag in records[4]["flags"]}
    assert "injection" in {flag["code"] for flag in records[5]["flags"]}
    assert records[6]["fields"]["eta"]["normalized"] == "2027-02-26"
    assert len(model.requests) == (7 if reader == "model" else 0)
    assert account.flags() == [set()] * 9
    assert [json.loads(line)["level"] for line in runs[0].err.splitlines()] == ["info"] * len(runs[0].err.splitlines())
    assert not re.search("Gdynia|WA-M10X90|Priya|secret", runs[0].err)


def test_a_failed_login_is_an_error():
    done = quoteproof("run", "--once", env=new_account().environment() | {"QUOTEPROOF_MAILBOX__PASSWORD": "wrong"})
    assert (done.status, "login" in done.err, "0 new" in done.err) == (1, True, False)


def test_the_service_polls_on_schedule_shrugs_off_a_second_one_and_stops_on_sigterm():
    account = new_account()
    env = account.environment() | {"QUOTEPROOF_MAILBOX__POLL_SECONDS": "0.2", "QUOTEPROOF_WEB__PORT": "0"}
    with Program("run", env=env) as service:
        url = until(lambda: re.search(r"pages are at ([^\"]+)", service.log))[1]
        for number in (1, 2):
            account.append(request(number))
            until(lambda: f"Mail {number}: verified" in service.log)  # noqa: B023
        until(lambda: httpx.get(f"{url}/health", trust_env=False).status_code == 200)
        second = quoteproof("run", env=env)
        assert (second.status, "already runs" in second.err) == (0, True)
        assert service.end(signal.SIGTERM) == 0
    assert "Stopped." in service.log
