import socket
from email.message import EmailMessage
from pathlib import Path

import pytest

from config.errors import ServiceError
from connectors import smtp
from tests.support.imap import HOST
from tests.support.smtp import CLERK, SENDER, SmtpSink


def send(settings, to=CLERK):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = SENDER, to, "Hello"
    smtp.send(settings, Path(), message)


def test_a_relay_needs_no_login():
    with SmtpSink() as sink:
        send(sink.settings())
    assert ([each["Subject"] for each in sink.messages], sink.logins) == (["Hello"], [])


@pytest.mark.parametrize("security", ["tls", "starttls"])
@pytest.mark.parametrize("password", ["secret", "Grüße€"])
def test_a_password_logs_in_over_tls(security, password):
    with SmtpSink(security, password) as sink:
        send(sink.settings(password=password))
    assert (sink.recipients, sink.logins) == ([[CLERK]], [("PLAIN", SENDER)])


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_an_untrusted_certificate_is_refused_before_the_login(security):
    with SmtpSink(security, "secret") as sink, pytest.raises(ServiceError, match="not trusted"):
        send(sink.settings(password="secret", ca_file=None))
    assert sink.logins == []


def test_a_server_without_starttls_gets_nothing():
    with SmtpSink() as sink, pytest.raises(ServiceError, match="STARTTLS"):
        send(sink.settings(security="starttls"))
    assert sink.raw == []


def test_a_wrong_password_is_permanent_and_a_busy_server_is_not():
    with SmtpSink("starttls", "secret") as sink:
        with pytest.raises(ServiceError, match="refused the login") as login:
            send(sink.settings(password="wrong"))
        sink.down = True
        with pytest.raises(ServiceError, match="451") as busy:
            send(sink.settings(password="secret"))
    assert (login.value.permanent, busy.value.permanent) == (True, False)


def test_one_unknown_recipient_does_not_keep_the_mail_from_the_others_but_fails_a_check(caplog):
    with SmtpSink() as sink:
        sink.unknown.add("typo@seller.example")
        send(sink.settings(), f"typo@seller.example, {CLERK}")
        with pytest.raises(ServiceError, match=r"recipient typo@seller\.example: 550"):
            smtp.check(sink.settings(), Path(), [CLERK, "typo@seller.example"])
    assert sink.recipients == [[CLERK]]
    assert "refused the recipient typo" in caplog.text


def test_a_silent_server_times_out():
    with socket.create_server((HOST, 0)) as silent, pytest.raises(ServiceError, match="did not answer in time"):
        send(SmtpSink(port=silent.getsockname()[1]).settings(timeout_seconds=0.05))
