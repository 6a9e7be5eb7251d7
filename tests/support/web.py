"""A signed-in reviewer, for tests of the pages."""

from contextlib import contextmanager

import pytest
from argon2 import PasswordHasher, profiles
from fastapi.testclient import TestClient
from selectolax.lexbor import LexborHTMLParser

from agent.review import accounts
from agent.web.app import build
from rules.record import Evidence, Flag
from storage import records
from tests.support.records import open_desk, rfq, verified

PASSWORD = "correct horse battery"


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """Its passwords are hashed as cheaply as Argon2 allows."""
    monkeypatch.setattr(accounts, "_hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))
    with open_desk(tmp_path) as opened:
        yield opened


@pytest.fixture
def client(desk):
    with reviewer(desk) as signed_in:
        yield signed_in


def html(response):
    return LexborHTMLParser(response.text)


def texts(response, selector):
    return [" ".join(node.text().split()) for node in html(response).css(selector)]


def csrf(client, address="/"):
    return html(client.get(address)).css_first("[name=csrf]").attributes["value"]


def sign_in(client, name="ana", password=PASSWORD, **more):
    return client.post("/sign-in", data={"csrf": csrf(client, "/sign-in"), "name": name, "password": password, **more})


def post(client, address, **fields):
    return client.post(address, data={"csrf": csrf(client), **fields})


@contextmanager
def reviewer(desk, name="ana"):
    accounts.add(desk, name, PASSWORD, "test")
    with TestClient(build(desk)) as client:
        sign_in(client, name)
        yield client


def revised(**more):
    """A held request whose first line went from 200 to 350."""
    quantity = verified("350 pcs", normalized="350", unit="pcs", status="review", reasons=["quantity_revised"])
    flag = Flag(
        code="quantity_revised",
        message="Quantity changed from 200 to 350.",
        field="items[0].quantity",
        quote="make that 350",
        old=Evidence(value="200", quote="we need 200"),
    )
    return rfq([("HX-4410", quantity), ("VX-40", "20")], route="review", flags=[flag], **more)


def load(desk, record_id):
    """The record and its result as they are now."""
    with desk.database.reading() as session:
        record = records.get(session, record_id)
        return record, records.result(record)
