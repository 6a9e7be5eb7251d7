import pytest

from connectors import imap
from tests.support.faults import Site
from tests.support.imap import new_account


@pytest.fixture
def site(any_desk, database_url, monkeypatch):
    monkeypatch.setattr(imap, "BACKOFF_SECONDS", (0,))
    with Site(any_desk(), database_url, new_account()) as made:
        yield made
