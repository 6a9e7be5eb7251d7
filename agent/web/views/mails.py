"""The mails beside a record: its own, and earlier ones of the thread that it cites."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy.orm import Session

from agent.web.views import source
from agent.web.views.source import Block, Highlight, Page
from rules.document import Document, Part, Zone
from storage import records


class Shown(NamedTuple):
    part: Part
    blocks: list[Block]
    pages: list[Page]

    @property
    def hides_text(self) -> bool:
        return any(mark.zone is Zone.HIDDEN for mark in self.part.marks)


class Mail(NamedTuple):
    id: int
    document: Document | None  # None once retention has deleted it.
    subject: list[Block]
    parts: list[Shown]


def beside(session: Session, record_id: int, cited: Mapping[tuple[int | None, str, int, int], str]) -> list[Mail]:
    highlights: defaultdict[int, defaultdict[str, list[Highlight]]] = defaultdict(lambda: defaultdict(list))
    for (message, part, start, end), key in cited.items():
        highlights[message or record_id][part].append(Highlight(start, end, key))
    earlier = sorted(highlights.keys() - {record_id}, reverse=True)
    return [_mail(each, records.document(session, each), highlights[each]) for each in [record_id, *earlier]]


def _mail(mail_id: int, document: Document | None, highlights: defaultdict[str, list[Highlight]]) -> Mail:
    mail = Mail(mail_id, document, [], [])
    for part in document.parts if document else ():
        blocks = source.blocks(part, highlights[part.id])
        if part.id == "subject":
            mail.subject.extend(blocks)
        elif blocks:
            pages = source.pages(part, highlights[part.id]) if part.format in ("pdf", "image") else []
            mail.parts.append(Shown(part, blocks, pages))
    return mail
