"""From a mailbox to a digest and back into the mailbox, with settings from the environment alone."""

import json
from email.message import EmailMessage

import pytest
from typer.testing import CliRunner

from agent.cli.app import build
from tests.support.imap import free_port, new_account
from tests.support.smtp import CLERK, SmtpSink


def mail(sender, subject, body, **headers):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, "sales@seller.example", subject
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content(body)
    return bytes(message)


REVISED = mail(
    "Ines Berg <ines@nordwind.example>",
    "RFQ for bolts",
    "Hello,\n\nPlease quote 200 pcs of HX-4410.\nSorry, make that 350 pcs instead of 200.\n\nRegards,\nInes",
)


@pytest.fixture
def account():
    return new_account()


@pytest.fixture
def sink():
    with SmtpSink() as server:
        yield server


@pytest.fixture
def quoteproof(account, sink):
    def run(*words, **more):
        return CliRunner().invoke(build(), words, env=account.environment() | sink.environment() | more)

    return run


def routes(quoteproof):
    return [json.loads(line)["route"] for line in quoteproof("export", "--format", "jsonl").stdout.splitlines()]


def test_a_digest_and_a_reply_to_it_are_ignored_when_they_land_in_the_mailbox(quoteproof, account, sink):
    account.append(REVISED)
    assert quoteproof("run", "--once").exit_code == 0
    assert "make that 350" in quoteproof("digest", "--preview").stdout
    assert sink.raw == []
    assert quoteproof("digest", "--send").exit_code == 0
    (digest,) = sink.messages
    text = digest.get_body("plain").get_content()
    assert "Was: 200" in text
    assert "Now: 350" in text

    quoted = "".join(f"> {line}\n" for line in text.splitlines())
    body = f"Tom, please quote 350 pcs of HX-4410 today.\n\n{quoted}"
    account.append(sink.raw[0], mail(CLERK, f"Re: {digest['Subject']}", body, In_Reply_To=digest["Message-ID"]))
    assert quoteproof("run", "--once").exit_code == 0
    assert routes(quoteproof) == ["review", "ignored", "ignored"]
    assert len(sink.raw) == 1


def test_a_wrong_password_fails_each_run_and_raises_one_alert_which_is_ignored_too(quoteproof, account, sink):
    codes = [quoteproof("run", "--once", QUOTEPROOF_MAILBOX__PASSWORD="wrong").exit_code for _ in range(4)]
    assert codes == [1] * 4
    assert [alert["Subject"] for alert in sink.messages] == ["Quoteproof: the mailbox is failing"]
    account.append(sink.raw[0])
    assert quoteproof("run", "--once").exit_code == 0
    assert routes(quoteproof) == ["ignored"]


def test_a_digest_that_found_the_server_down_goes_out_with_the_next_run(quoteproof, account, sink):
    account.append(REVISED)
    quoteproof("run", "--once")
    failed = quoteproof("digest", "--send", QUOTEPROOF_SMTP__PORT=str(free_port()))
    assert "The digest was not sent" in str(failed.exception)
    assert [quoteproof("run", "--once").exit_code for _ in range(2)] == [0, 0]
    assert [digest["Subject"] for digest in sink.messages] == ["Quoteproof: 1 to review"]
