from datetime import UTC, datetime, timedelta

import pytest

from tests.support.records import open_desk
from tests.support.smtp import CLERK, SmtpSink


@pytest.fixture
def sink():
    with SmtpSink() as server:
        yield server


@pytest.fixture
def desk(tmp_path, sink):
    with open_desk(tmp_path, smtp=sink.table(), digest={"to": CLERK}, timezone="Europe/Berlin") as opened:
        yield opened


class Clock:
    """The time that digests and alerts see. It starts on a Monday, at seven in Berlin."""

    now = datetime(2027, 1, 4, 6, tzinfo=UTC)

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture
def clock(monkeypatch):
    time = Clock()
    for module in ("agent.digest", "agent.digest.alerts"):
        monkeypatch.setattr(f"{module}.now", lambda: time.now)
    return time
