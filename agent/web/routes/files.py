"""A mail's own bytes. They leave only as downloads, as plain text, or as pictures."""

import re
from hashlib import sha256
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from agent.review.labels import suffix
from agent.service.desk import Desk
from agent.web.rendering import page
from agent.web.security import TheDesk
from agent.web.views import source
from config.errors import QuoteproofError
from connectors.files.pdf import render_page
from connectors.mail import attachment
from rules.document import Attachment, Document
from storage import mail, records

router = APIRouter(prefix="/records/{id}")

_PICTURES = {"image/png", "image/jpeg", "image/gif", "image/webp"}  # Never SVG, which can hold a script.


def _gone(mail_id: int) -> records.NotFound:
    return records.NotFound(f"The content of mail {mail_id} is no longer stored.")


def _raw(desk: Desk, mail_id: int) -> tuple[bytes, str]:
    with desk.database.reading() as session:
        name, raw = records.message(session, mail_id).source, mail.raw(session, mail_id)
    if raw is None:
        raise _gone(mail_id)
    return raw, name


def _document(desk: Desk, mail_id: int) -> Document:
    with desk.database.reading() as session:
        document = records.document(session, records.get(session, mail_id).id)
    if document is None:
        raise _gone(mail_id)
    return document


def _attachment(desk: Desk, mail_id: int, index: int) -> tuple[Attachment, bytes]:
    known = _document(desk, mail_id).attachments
    if not 0 <= index < len(known):
        raise records.NotFound(f"Mail {mail_id} has no such attachment.")
    data = attachment(*_raw(desk, mail_id), index, desk.settings.limits)
    if sha256(data).hexdigest() != known[index].sha256:
        raise QuoteproofError("This file cannot be taken out of its mail. Download the whole mail instead.")
    return known[index], data


def _download(data: bytes, name: str, media_type: str = "application/octet-stream") -> Response:
    safe = re.sub(r"[^\w .,()+-]", "_", name)[-150:].lstrip(".") or "attachment"
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(safe)}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return Response(data, headers=headers, media_type=media_type)


@router.get("/mail")
def whole_mail(desk: TheDesk, id: int) -> Response:
    raw, name = _raw(desk, id)
    return _download(raw, f"mail-{id}{suffix(name)}")


@router.get("/files/{index}")
def file(desk: TheDesk, id: int, index: int) -> Response:
    known, data = _attachment(desk, id, index)
    return _download(
        data, known.name, known.media_type if known.media_type in _PICTURES else "application/octet-stream"
    )


@router.get("/files/{index}/pages/{number}")
def pdf_page(desk: TheDesk, id: int, index: int, number: int) -> Response:
    picture = render_page(_attachment(desk, id, index)[1], number)
    return Response(picture, media_type="image/png", headers={"Cache-Control": "private, max-age=600"})


@router.get("/text/{part_id}")
def whole_text(request: Request, desk: TheDesk, id: int, part_id: str) -> Response:
    document = _document(desk, id)
    part = next((part for part in document.parts if part.id == part_id), None)
    if part is None:
        raise records.NotFound(f"Mail {id} has no such part.")
    name = document.subject if part.file is None else document.attachments[part.file].name
    return page(request, "text", id=id, name=name, part=part, blocks=source.blocks(part, [], whole=True))
