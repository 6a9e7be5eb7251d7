import pytest

from agent import digest
from agent.digest import alerts
from config.errors import ServiceError
from storage import health
from tests.support.imap import HOST, Account
from tests.support.records import open_desk
from tests.support.smtp import CLERK

BOX = Account(1, "sales").settings()


@pytest.fixture
def desk(tmp_path, sink):
    model = {"base_url": f"http://{HOST}:1/v1", "name": "reader"}
    with open_desk(tmp_path, smtp=sink.table(), digest={"to": CLERK}, mailbox=BOX, model=model) as opened:
        yield opened


def fail(desk, kind=health.MAILBOX, name=BOX.key, permanent=False):
    with desk.database.transaction() as session:
        health.failed(session, kind, name, "It refused the connection.", permanent)
    return alerts.send_due(desk)


@pytest.mark.parametrize(("kind", "name"), [(health.MAILBOX, BOX.key), (health.MODEL, "reader")])
def test_each_outage_raises_one_alert_at_its_third_failure(desk, sink, kind, name):
    for _ in range(2):
        assert [fail(desk, kind, name) for _ in range(5)] == [0, 0, 1, 0, 0]
        with desk.database.transaction() as session:
            health.succeeded(session, kind, name)
        assert alerts.send_due(desk) == 0
    alert = sink.messages[0]
    assert alert["Subject"] == f"Quoteproof: the {kind} is failing"
    assert (alert["X-Quoteproof"], alert["Auto-Submitted"]) == ("alert", "auto-generated")
    text = alert.get_body("plain").get_content()
    assert name in text
    assert "It refused the connection." in text


def test_a_fault_that_will_not_pass_is_told_at_once_and_stays_in_the_digest(desk):
    assert fail(desk, permanent=True) == 1
    assert "It refused the connection." in digest.preview(desk).text


def test_a_mailbox_that_left_the_settings_raises_none(desk):
    assert fail(desk, name="former", permanent=True) == 0


def test_an_alert_that_could_not_be_sent_is_sent_later(desk, sink):
    sink.down = True
    with pytest.raises(ServiceError, match="alert was not sent"):
        fail(desk, permanent=True)
    sink.down = False
    assert [alerts.send_due(desk), alerts.send_due(desk)] == [1, 0]
