"""Stores hand-made results, so that a test of pages, digests or pushes needs no reader.

with open_desk(tmp_path) as desk:
    first = store(desk, rfq([("HX-4410", "200")], respond_by="2027-03-01"))
    store(desk, rfq([("HX-4410", "350")], route="review", flags=[...]), earlier=first)
"""

from email.message import EmailMessage
from email.utils import format_datetime, make_msgid

from agent.service.desk import Desk
from config.schema import load_schemas
from config.settings import Settings
from rules.document import Address, Document, Part
from rules.record import Field, Location, Result
from storage import mail, records
from storage.models.base import now
from storage.models.mail import Stage


def open_desk(folder, **settings):
    return Desk(Settings(data_dir=folder, **settings))


def verified(value, **more):
    return Field(**{"status": "verified", "value": value, "normalized": value, "quote": value, **more})


def result(kind, items=(), route="verified", flags=(), intent="", **fields):
    """Values are strings or Fields. Whatever else the schema has is missing."""
    schema = load_schemas().get(kind)

    def filled(given, names):
        made = {name: verified(value) if isinstance(value, str) else value for name, value in given.items()}
        return {name: Field() for name in names} | made

    return Result(
        kind=kind,
        intent=intent,
        route=route,
        flags=list(flags),
        fields=filled(fields, schema.fields if schema else ()),
        items=[filled(item, schema.items) for item in items],
    )


def rfq(lines=(("HX-4410", "200"),), **more):
    items = [{"part_number": part, "quantity": quantity} for part, quantity in lines]
    return result("rfq", items, **{"intent": "request", **more})


def store(desk, read, *, sender="ines@nordwind.example", subject="RFQ", earlier=None, received_at=None, document=None):
    """Returns the id. Without a document, the body is the fields' quotes, and each field is located in it."""
    received_at = received_at or now()
    if document is None:
        body = ""
        for _, field in read.walk():
            if field.quote:
                field.location = Location(part="body", start=len(body), end=len(body) + len(field.quote))
                body += field.quote + "\n"
        parts = [Part("subject", subject, "subject"), Part("body", body)]
        document = Document(parts, subject=subject, sender=Address(sender), date=received_at)
    message = EmailMessage()
    message["From"], message["Subject"] = document.sender.email, document.subject
    message["Date"], message["Message-ID"] = format_datetime(received_at), make_msgid(domain="nordwind.example")
    message.set_content(document.parts[-1].text)
    with desk.database.transaction() as session:
        stored = records.message(session, mail.store(session, bytes(message), "mail.eml", document, received_at))
        stored.stage = Stage.DONE
        records.create(session, stored, document, read, earlier and records.get(session, earlier))
        return stored.id


def store_failed(desk, cause="The parser stopped.", subject="RFQ"):
    raw = f"Message-ID: {make_msgid(domain='nordwind.example')}\nSubject: {subject}\n\nHello".encode()
    with desk.database.transaction() as session:
        stored = records.message(session, mail.store(session, raw, "mail.eml", Document(subject=subject)))
        stored.stage, stored.cause = Stage.FAILED, cause
        return stored.id
