"""Pages and an idle poll with 100,000 stored mails, against 1,000. The large database repeats the small one's rows."""

from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec

from sqlalchemy import insert, select, text

from agent.service import intake, processing
from storage import search, transfer
from storage.models.mail import Message, Original, Parsed
from storage.models.records import Link, Record
from tests.bench import Figure, medians
from tests.support import inbox, postgres
from tests.support.imap import new_account
from tests.support.records import open_desk, result, store
from tests.support.web import reviewer

FEW, TIMES = 1000, 100
PAGES = {
    "Queue page": "/",
    "Queue page of a rare kind": "/?kind=shipping",
    "Shipments page": "/shipments",
    "Verified page": "/verified",
    "Search for a word in one mail": "/search?q=needle",
    "Search for a word in most mail": "/search?q=rfq",
    "Search for one of each": "/search?q=rfq+needle",
    "Search within the queue": "/?q=rfq",
}


def multiply(desk):
    tables = [*(model.__table__ for model in (Message, Original, Parsed, Record, Link)), search.INDEX]
    with desk.database.transaction() as session:
        for table in tables:
            rows = session.execute(select(table)).mappings().all()
            for copy in range(1, TIMES):
                session.connection().execute(insert(table), [shifted(row, copy) for row in rows])
        if not desk.database.is_sqlite:
            session.execute(text(f"SELECT setval('messages_id_seq', {FEW * TIMES})"))


def shifted(row, copy):
    numbers = {name: row[name] + copy * FEW for name in ("id", "rowid", "request_id", "record_id") if name in row}
    return {**row, **numbers, **{name: f"{row[name]}{copy}" for name in ("fingerprint", "key") if name in row}}


def idle_poll(desk, mailbox):
    assert intake.poll(desk, mailbox) == intake.Intake()
    assert not processing.drain(desk)


def show(client, address):
    assert "/records/" in client.get(address).text


def compare(name, small, large):
    multiply(large)
    mailbox = new_account().settings()
    for desk in (small, large):
        store(desk, result("shipping", route="review"), subject="RFQ needle")
        if not desk.database.is_sqlite:  # As the server would by itself within a minute.
            with desk.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                connection.execute(text("VACUUM ANALYZE"))
    with reviewer(small) as few, reviewer(large) as many:
        works = {what: [partial(show, client, address) for client in (few, many)] for what, address in PAGES.items()}
        works["Idle poll"] = [partial(idle_poll, desk, mailbox) for desk in (small, large)]
        for what, pair in works.items():
            before, after = medians(25, *pair)
            took = f"{after * 1e3:.1f} ms / {before * 1e3:.1f} ms"
            yield Figure(f"{what}, {FEW * TIMES:,} mails to {FEW:,}, {name}", took, after / before, 2)


def measure(folder):
    kinds = [inbox.request] * 3 + [inbox.injection, inbox.auto_reply]
    with ExitStack() as stack:
        seed = stack.enter_context(open_desk(folder))
        inbox.read(seed, *(kinds[number % 5](number) for number in range(FEW)))
        urls = {"SQLite": [f"sqlite:///{folder / name}" for name in ("small.db", "large.db")]}
        if postgres.programs() and find_spec("psycopg"):
            server = stack.enter_context(postgres.Postgres())
            urls["PostgreSQL"] = [server.new_url(), server.new_url()]
        for name, pair in urls.items():
            desks = [stack.enter_context(open_desk(folder, database_url=url)) for url in pair]
            for desk in desks:
                transfer.transfer(seed.database, desk.database)
            yield from compare(name, *desks)
