"""Every stored mail as JSON Lines, CSV or xlsx, in flat memory."""

import json
from collections.abc import Iterator
from typing import IO, Any

from sqlalchemy.orm import Session

from agent.service.desk import Desk
from connectors.erp import tables
from rules.record import Flag, Result
from storage import listing
from storage.erp import pushes
from storage.models.mail import Message, Stage


def _unread(mail: Message) -> Result:
    """Mail without a record is still somebody's to look at."""
    code = "failed" if mail.stage == Stage.FAILED else "not_read_yet"
    flag = Flag(code=code, message=mail.cause or "This mail waits to be read.")
    return Result(source=mail.source, message_id=mail.message_id, flags=[flag])


def _entries(session: Session) -> Iterator[tuple[int, Result, dict[str, Any]]]:
    outbox = pushes.everything(session)
    push = next(outbox, None)
    for mail, record, result in listing.everything(session):
        while push and push.record_id < mail.id:
            push = next(outbox, None)
        own = push if push and push.record_id == mail.id else None
        yield (
            mail.id,
            result or _unread(mail),
            {
                "state": record.state if record else mail.stage,
                "request": record and record.request_id,
                "received_at": mail.received_at.isoformat(timespec="seconds"),
                "sender": mail.sender,
                "subject": mail.subject,
                "erp": own and {name: getattr(own, name) for name in ("state", "reference", "link", "message")},
            },
        )


def _rows(session: Session, desk: Desk) -> Iterator[tables.Row]:
    for number, result, more in _entries(session):
        erp = more.pop("erp") or {}
        more |= {"erp_state": erp.get("state"), "erp_reference": erp.get("reference")}
        facts = {name: str(value or "") for name, value in more.items()}
        yield from (row | facts for row in tables.rows(number, result, desk.schemas.get(result.kind)))


def write_lines(desk: Desk, file: IO[str]) -> None:
    with desk.database.reading() as session:
        for number, result, more in _entries(session):
            print(json.dumps({"id": number, **result.model_dump(mode="json"), **more}), file=file)


def write_table(desk: Desk, file: IO[bytes], *, xlsx: bool) -> None:
    names = tables.columns(desk.schemas.values(), tables.STORED)
    with desk.database.reading() as session:
        (tables.write_xlsx if xlsx else tables.write_csv)(file, names, _rows(session, desk))
