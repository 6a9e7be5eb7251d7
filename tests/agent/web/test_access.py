import re

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import event

from agent.web.app import build
from agent.web.routes import files, lists, record
from tests.support.records import open_desk, store
from tests.support.web import csrf, html, load, post, reviewer, revised, sign_in, texts


def addresses(method):
    routes = [route for pages in (lists, record, files) for route in pages.router.routes if method in route.methods]
    return [re.sub(r"\{\w+\}", "1", route.path) for route in routes]


@pytest.fixture
def stranger(desk, client):
    store(desk, revised())
    with TestClient(client.app) as browser:
        yield browser


def test_every_page_and_form_needs_a_sign_in(stranger):
    assert len(addresses("GET")) > 10
    for method in ("GET", "POST"):
        for address in addresses(method):
            assert stranger.request(method, address).url.path == "/sign-in", address


def test_a_link_from_a_digest_opens_after_signing_in(stranger):
    wanted = html(stranger.get("/records/1")).css_first("[name=next]").attributes["value"]
    before = stranger.cookies["quoteproof"]
    assert sign_in(stranger, next=wanted).url.path == "/records/1"
    assert stranger.cookies["quoteproof"] != before


@pytest.mark.parametrize(
    "wanted", ["//other.example", "https://other.example", "/\\other.example", "/\t/other.example"]
)
def test_signing_in_never_leads_to_another_site(stranger, wanted):
    assert sign_in(stranger, next=wanted).history[0].headers["location"] == "/"


def test_wrong_tries_are_told_apart_from_a_pause_but_not_from_an_unknown_name(stranger):
    wrong, unknown = sign_in(stranger, password="wrong"), sign_in(stranger, name="nobody")
    assert texts(wrong, "[role=alert]") == texts(unknown, "[role=alert]") == ["That name and password do not match."]
    assert [sign_in(stranger, password="wrong").status_code for _ in range(5)] == [401] * 4 + [429]


def test_no_form_is_taken_without_this_browsers_token(desk, client, stranger):
    for address in [*addresses("POST"), "/sign-in", "/sign-out"]:
        for token in ({}, {"csrf": csrf(stranger, "/sign-in")}):
            assert client.post(address, data={"version": 1, "decision": "approve", **token}).status_code == 403, address
    form = {"csrf": csrf(client), "version": 1, "decision": "approve"}
    assert client.post("/records/1/decide", data=form, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert load(desk, 1)[0].state == "review"


def test_no_get_writes_to_the_database(desk, client, stranger):
    verbs = set()
    event.listen(desk.database.engine, "before_cursor_execute", lambda _, __, sql, *___: verbs.add(sql.split()[0]))
    for address in [*addresses("GET"), *addresses("POST"), "/sign-in", "/sign-out", "/health"]:
        client.get(f"{address}?version=1&decision=approve")
    assert verbs == {"BEGIN", "SELECT"}


def test_signing_out_makes_the_cookie_worthless(client):
    cookie = client.cookies["quoteproof"]
    post(client, "/sign-out")
    assert client.get("/", headers={"Cookie": f"quoteproof={cookie}"}).url.path == "/sign-in"


def test_the_cookie_is_kept_from_scripts_and_behind_tls_from_plain_http(tmp_path):
    with open_desk(tmp_path, web={"public_url": "https://rfq.example"}) as desk, TestClient(build(desk)) as browser:
        response = browser.get("/sign-in")
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    assert "quoteproof user add" in response.text


def test_pages_allow_and_use_nothing_inline_or_from_elsewhere(tmp_path):
    with open_desk(tmp_path) as desk, reviewer(desk) as client:
        store(desk, revised())
        for address in ("/", "/records/1", "/overview", "/sign-in", "/nowhere", "/docs"):
            response = client.get(address)
            policy = response.headers["content-security-policy"]
            assert "default-src 'none'" in policy and "unsafe" not in policy
            assert not html(response).css("[style], style, script:not([src]), [onclick], [src*='//'], [href*='//']")


def test_an_oversized_form_is_refused(client):
    assert post(client, "/sign-in", name="a" * 600_000, password="b" * 600_000).status_code == 413
