import json

import pytest
from fastapi.testclient import TestClient

from agent.review import accounts
from agent.web.app import build
from tests.support.records import open_desk, rfq, store
from tests.support.web import revised

JSON = {"Content-Type": "application/json"}
MAIL = b"From: ines@nordwind.example\nSubject: RFQ\n\nPlease quote 350 pcs of VX-40.\n"


@pytest.fixture
def api(tmp_path):
    with open_desk(tmp_path, limits={"mail_mb": 2}) as desk, TestClient(build(desk)) as api:
        api.headers["Authorization"] = f"Bearer {accounts.add_token(desk, 'crm', 'test')}"
        yield api


def test_every_route_but_health_needs_a_live_token_and_takes_no_cookie(desk, client):
    described = client.get("/api/openapi.json").json()["paths"]
    routes = [(method, path) for path, methods in described.items() for method in methods if path != "/health"]
    revoked = accounts.add_token(desk, "old", "test")
    accounts.remove_token(desk, "old", "test")
    assert len(routes) == 8
    for method, path in routes:
        assert described[path][method]["security"]
        for headers in ({}, {"Authorization": f"Bearer {revoked}"}):
            assert client.request(method, path.replace("{id}", "1"), headers=headers).status_code == 401


def test_extract_reads_a_mail_and_stores_nothing(api):
    result = api.post("/api/extract", files={"file": ("rfq.eml", MAIL)}).json()
    assert (result["source"], result["items"][0]["quantity"]["normalized"]) == ("rfq.eml", "350")
    assert api.get("/api/records").json() == {"records": [], "more": False}


def test_verify_judges_each_proposal(api):
    def verify(proposals):
        return api.post("/api/verify", files={"file": ("rfq.eml", MAIL)}, data={"proposals": proposals})

    lines = [{"kind": "rfq", "items": [{"quantity": {"value": n, "quote": "350 pcs"}}]} for n in ("350 pcs", "850 pcs")]
    results = verify("\n".join(map(json.dumps, lines))).json()
    assert [result["items"][0]["quantity"]["status"] for result in results] == ["verified", "rejected"]
    assert verify("{").status_code == 422


def test_an_upload_may_be_as_large_as_a_mail_but_no_larger(api):
    def upload(megabytes):
        file = {"file": ("rfq.eml", b"x" * int(megabytes * 2**20))}
        return api.post("/api/verify", files=file, data={"proposals": "{"}).status_code

    assert (upload(1.5), upload(4)) == (422, 413)


def test_a_record_is_corrected_and_approved_at_the_version_that_was_read(api, desk):
    store(desk, rfq())
    store(desk, revised())
    [row] = api.get("/api/records?state=review").json()["records"]
    address = f"/api/records/{row['id']}"
    changes = [
        {"action": "correct", "path": "items[0].quantity", "value": 400},
        {"action": "remove_line", "path": "items[1]"},
    ]
    changed = api.post(f"{address}/changes", json={"version": row["version"], "changes": changes}).json()

    assert api.post(f"{address}/decision", json={"version": row["version"], "decision": "approve"}).status_code == 409
    done = api.post(f"{address}/decision", json={"version": changed["version"], "decision": "approve"}).json()
    assert (done["state"], done["decided_by"], done["result"]["route"]) == ("approved", "token:crm", "verified")
    assert [item["quantity"]["normalized"] for item in done["result"]["items"]] == ["400"]


def test_errors_are_one_sentence(api, desk):
    store(desk, rfq([], route="review"))
    assert api.get("/api/records/1").json()["obstacles"]
    half_a_character = {"version": 1, "changes": [{"action": "correct", "path": "destination", "value": "\ud800"}]}
    answers = [
        api.get("/api/records/99999999999999999999"),
        api.post("/api/records/1/decision", json={"decision": "approve"}),
        api.post("/api/records/1/decision", json={"version": 1, "decision": "approve"}),
        api.post("/api/records/1/rescue", json={"kind": "poem"}),
        api.post("/api/records/1/changes", content=json.dumps(half_a_character), headers=JSON),
    ]
    assert [(answer.status_code, type(answer.json()["detail"])) for answer in answers] == [(404, str)] + [
        (422, str)
    ] * 4


def test_a_token_opens_metrics_and_the_causes_of_ill_health(api, desk):
    store(desk, revised())
    assert 'state="review"} 1' in api.get("/metrics").text
    assert api.get("/health").json() == {"ok": True, "problems": []}
