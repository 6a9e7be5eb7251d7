"""Mail that its headers rule out. Auto-generated and list mail is not: ERPs, carriers and group aliases send it."""

from rules.classify.verdict import Verdict
from rules.document import Document
from rules.mentions.lexicon import phrases, plain
from rules.record import OTHER

_OUR_ID = "quoteproof-"


def _is_ours(document: Document) -> bool:
    """One of our digests or alerts, or a reply to one."""
    ids = [document.message_id or "", *document.references]
    return bool(document.header("x-quoteproof")) or any(each.lstrip("<").startswith(_OUR_ID) for each in ids)


def _is_bounce(document: Document) -> bool:
    report = document.header("content-type").lower().startswith("multipart/report")
    return report or document.sender.email.lower().startswith("mailer-daemon@")


def _is_auto_reply(document: Document) -> bool:
    if document.header("auto-submitted").lower().startswith("auto-replied"):
        return True
    if document.header("x-autoreply") or document.header("x-autorespond"):
        return True
    return any(hit.start < 3 and "auto_reply" in hit.tags for hit in phrases("intents").scan(plain(document.subject)))


def by_headers(document: Document) -> Verdict | None:
    for intent, test in (("digest", _is_ours), ("bounce", _is_bounce), ("auto_reply", _is_auto_reply)):
        if test(document):
            return Verdict(OTHER, intent)
    return None
