from datetime import timedelta

from agent.review import decisions
from rules.record import Result
from storage import health
from storage.models.base import now
from tests.support.records import open_desk, result, rfq, store, store_failed
from tests.support.web import html, reviewer, revised, texts

SUBJECTS = ".entry .line.soft"


def test_the_queue_puts_the_most_urgent_first_with_a_plain_reason(desk, client):
    def due(days):
        return revised(respond_by=str(desk.today() + timedelta(days=days)))

    store(desk, due(10), subject="Later")
    store(desk, due(-1), subject="Missed")
    store(desk, revised(), subject="Old", received_at=now() - timedelta(days=2))
    store(desk, rfq(), subject="Clean")
    page = client.get("/")
    assert texts(page, SUBJECTS) == ["Missed", "Old", "Later"]
    assert texts(page, ".entry .tag") == ["1 day overdue", "Due in 10 days"]
    assert set(texts(page, ".why")) == {"Quantity changed from 200 to 350."}


def test_search_and_filters_hold_over_pages(desk, client):
    for number in range(52):
        store(desk, revised(), subject=f"Hinges {number}")
    store(desk, revised(), subject="Bolts")
    store(desk, result("shipping", route="review"), subject="Hinges shipped")
    first = client.get("/?q=hinge&kind=rfq")
    second = client.get("/" + html(first).css_first("[aria-label=Pages] a").attributes["href"])
    assert sorted(texts(first, SUBJECTS) + texts(second, SUBJECTS)) == sorted(f"Hinges {n}" for n in range(52))
    assert texts(client.get("/?q=ship&reason=quantity_revised"), ".empty h2") == ["Nothing matches"]


def test_each_view_shows_its_own_mail(desk, client):
    store(desk, rfq(), subject="Clean")
    store(desk, Result(route="ignored"), subject="Out of office")
    decisions.approve(desk, store(desk, revised(), subject="Approved"), "ana")
    decisions.reject(desk, store(desk, revised(), subject="Rejected"), "ana")
    store_failed(desk, subject="Broken")
    views = {name: texts(client.get(f"/{name}"), SUBJECTS) for name in ("verified", "ignored", "rejected", "failed")}
    assert views == {
        "verified": ["Approved", "Clean"],
        "ignored": ["Out of office"],
        "rejected": ["Rejected"],
        "failed": ["Broken"],
    }
    assert texts(client.get("/"), ".empty h2") == ["All caught up"]


def test_a_shipment_is_listed_once_with_its_latest_dates(desk, client):
    first = store(desk, result("shipping", bl_number="HLCU123", eta="2027-03-01"))
    store(desk, result("shipping", bl_number="HLCU123", eta="2027-03-09"), earlier=first)
    assert texts(client.get("/shipments"), ".facts dd") == ["HLCU123", "–", "9 Mar 2027"]


def test_the_overview_counts_only_its_period(desk, client):
    for read in (rfq(), rfq(), rfq(), Result(route="ignored")):
        store(desk, read)
    decisions.approve(desk, store(desk, revised(), received_at=now() - timedelta(hours=3)), "ana")
    store(desk, revised(), received_at=now() - timedelta(days=40))
    page = client.get("/overview")
    assert texts(page, ".figure") == ["5", "75%", "1", "3 hours"]
    assert texts(page, ".bars > span")[0] == "Quantity changed"
    assert texts(page, ".bars > b") == ["1", "0", "0", "1", "0", "0"]
    assert texts(client.get("/overview?days=90"), ".figure")[:2] == ["6", "60%"]


def test_an_unread_mailbox_shows_on_the_queue_and_fails_the_health_route(tmp_path):
    mailbox = {"host": "mail.example", "username": "sales", "password": "unused"}
    with open_desk(tmp_path, mailbox=mailbox) as desk, reviewer(desk) as client:
        with desk.database.transaction() as session:
            health.failed(session, health.MAILBOX, desk.settings.mailbox.key, "Login refused.")
        assert all("Login refused." in client.get(address).text for address in ("/", "/overview"))
        answer = client.get("/health")
        assert (answer.status_code, answer.json()) == (503, {"ok": False})

        with desk.database.transaction() as session:
            health.succeeded(session, health.MAILBOX, desk.settings.mailbox.key)
        assert client.get("/health").status_code == 200
