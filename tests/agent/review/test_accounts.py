from datetime import timedelta

import pytest

from agent.review import accounts
from config.errors import QuoteproofError
from storage.models.base import now
from tests.support.web import PASSWORD


def fail(desk, times, name="ana", address="10.0.0.1"):
    for _ in range(times):
        with pytest.raises(accounts.WrongPassword):
            accounts.sign_in(desk, name, "not the password", address)


def test_no_password_cookie_or_token_is_stored_as_it_is(desk, tmp_path):
    accounts.add(desk, "Ana", PASSWORD, "test")
    fail(desk, 1, name=PASSWORD)
    cookie, token = accounts.sign_in(desk, " ANA ", PASSWORD, "10.0.0.1"), accounts.add_token(desk, "crm", "test")
    assert (accounts.signed_in(desk, cookie), accounts.token_name(desk, token)) == ("ana", "crm")
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("quoteproof.db*"))
    assert b"$argon2id$" in stored
    assert not [secret for secret in (PASSWORD, cookie, token) if secret.encode() in stored]


def test_wrong_tries_pause_one_address_but_not_the_clerk_elsewhere(any_desk, monkeypatch):
    desk = any_desk()
    accounts.add(desk, "ana", PASSWORD, "test")
    fail(desk, 5)
    with pytest.raises(accounts.Throttled):
        accounts.sign_in(desk, "ana", PASSWORD, "10.0.0.1")
    assert accounts.sign_in(desk, "ana", PASSWORD, "10.0.0.2")
    monkeypatch.setattr(accounts, "now", lambda: now() + timedelta(minutes=16))
    assert accounts.sign_in(desk, "ana", PASSWORD, "10.0.0.1")


def test_spreading_tries_over_names_or_addresses_is_paused_too(desk):
    for number in range(30):
        fail(desk, 1, name=f"clerk{number}")
    for number in range(50):
        fail(desk, 1, address=f"10.0.1.{number}")
    for name, address in (("new", "10.0.0.1"), ("ana", "10.0.2.1")):
        with pytest.raises(accounts.Throttled):
            accounts.sign_in(desk, name, PASSWORD, address)


def test_a_sign_in_ends_with_time_a_new_password_or_the_account(any_desk, monkeypatch):
    desk = any_desk()
    cookies = []
    for name in ("ana", "ben", "cy"):
        accounts.add(desk, name, PASSWORD, "test")
        cookies.append(accounts.sign_in(desk, name, PASSWORD, ""))
    accounts.set_password(desk, "ana", "another long password", "test")
    accounts.remove(desk, "ben", "test")
    assert [accounts.signed_in(desk, cookie) for cookie in cookies] == [None, None, "cy"]
    monkeypatch.setattr(accounts, "now", lambda: now() + timedelta(hours=13))
    assert accounts.signed_in(desk, cookies[2]) is None


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [
        ("ben", "short", "at least 10"),
        ("ANA", PASSWORD, "exists"),
        ("token:crm", PASSWORD, "A name"),
        ("quoteproof", PASSWORD, "A name"),
    ],
)
def test_a_bad_new_account_is_refused(desk, name, password, cause):
    accounts.add(desk, "ana", PASSWORD, "test")
    with pytest.raises(QuoteproofError, match=cause):
        accounts.add(desk, name, password, "test")


def test_each_demo_gets_a_new_password_that_works(desk):
    first, second = accounts.demo_sign_in(desk), accounts.demo_sign_in(desk)
    assert first != second
    assert accounts.signed_in(desk, accounts.sign_in(desk, *second, "")) == "demo"
