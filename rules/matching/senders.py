"""Whose request a mail is. Only headers say so, never what the text claims."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from config.matching import load_matching
from config.settings import Settings
from rules.document import Address, Document

_ENDING = re.compile(r"(\.(?:com?|net|ne))?\.[a-z]{2,3}$")
_MACHINE = re.compile(r"no[-_.]?reply|do[-_.]?not[-_.]?reply|notification|ordersender", re.IGNORECASE)
_ADDRESS = re.compile(r"[^\s,;<>|\"()]+")


class Sender(NamedTuple):
    address: Address
    keys: list[str]  # What a customer is looked up and remembered by, strongest first.

    @property
    def is_machine(self) -> bool:
        """A portal writes from one such address for all its buyers."""
        return bool(_MACHINE.search(self.address.email.rpartition("@")[0]))


@cache
def _free_mail() -> frozenset[str]:
    return frozenset(load_matching()["free_mail"])


def is_free_mail(domain: str) -> bool:
    return bool({domain, _ENDING.sub(".*", domain)} & _free_mail())


def keys_of(written: Iterable[str]) -> set[str]:
    """Each address, and "@domain" for each company domain, from addresses and domains as people type them."""
    keys = set()
    for text in (
        word.removeprefix("mailto:").strip("'.") for cell in written for word in _ADDRESS.findall(cell.lower())
    ):
        local, _, domain = text.rpartition("@")
        if "." in domain:
            if local.strip("*"):
                keys.add(text)
            if not is_free_mail(domain):
                keys.add(f"@{domain}")
    return keys


def _is_ours(address: Address, document: Document, settings: Settings) -> bool:
    logins = [mailbox.username for mailbox in settings.all_mailboxes]
    # A sender writes the recipients too, so they count only for mail that came from files.
    recipients = [] if logins or len({to.domain for to in document.recipients}) > 1 else document.recipients
    named = settings.desk.own_domains or [
        *(login for login in logins if "@" in login),
        *(to.email for to in recipients),
    ]
    return bool(keys_of(named) & keys_of([address.email]))


def sender_of(document: Document, settings: Settings) -> Sender:
    """Anyone can type a forwarding header, so its author counts only when a colleague forwarded it."""
    address = document.sender
    if _is_ours(address, document, settings):
        address = document.author
        if _is_ours(address, document, settings):
            return Sender(address, [])
    keys = keys_of([address.email]) & {address.email.lower(), f"@{address.domain}"}
    return Sender(address, sorted(keys, key=len, reverse=True))
