"""Who wrote a mail, as its addresses tell, and the stretches of a line in which a name can stand."""

import re
from collections.abc import Iterator

from rules.document import Address, Zone
from rules.mentions.lexicon import phrases, plain
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import EDGE, Kind, Token, at
from rules.text import IS_HAN, words

NOT_A_NAME = frozenset({"job", "legal_form", "sign_off", "greeting", "prose", "street"})
_MACHINE = re.compile(r"no.?reply|do.?not|notif|alerts?@|invoices?@")
_UMLAUT = re.compile(r"(?<=[aou])e")  # Müller is "mueller" or "muller" in a domain.
_SEPARATORS = frozenset(",:·•;")
_SHORTEST_NAME, _TELLING_NAME = 3, 6  # Letters. A telling name counts anywhere in a domain.
_OPENING = 4000  # Characters in which a portal says what it is.


def stem(domain: str) -> str:
    """The telling part of a domain: "acme-tools" of mail.acme-tools.co.uk."""
    return re.sub(r"[^a-z0-9]", "", max(domain.split(".")[:-1] or [""], key=len))


def _loose(name: str) -> str:
    return _UMLAUT.sub("", name) if "e" in name else name


def share_of(domain_stem: str, names: list[str]) -> int:
    """How many letters of a domain a name spells out, provided that it accounts for the domain's start."""
    loose = _loose(domain_stem)
    found = [name for name in names if len(name) >= _SHORTEST_NAME and (name in domain_stem or _loose(name) in loose)]
    starts = any(len(name) >= _TELLING_NAME or loose.startswith(_loose(name)) for name in found)
    return sum(map(len, found)) if starts else 0


def is_capitalised(sentence: Sentence, token: Token) -> bool:
    if token.kind is not Kind.WORD:
        in_a_name = token.form == "spelled" and token.text.isascii() and token.start > sentence.start
        return in_a_name and sentence.written(token)[0].isupper()  # "Brasserie des Trois Ponts"
    return sentence.source.part.text[token.start].isupper() or IS_HAN.match(token.text) is not None


def _separates(tokens: list[Token], index: int, *, spaced: bool) -> bool:
    token = tokens[index]
    if token.text == ",":
        return "legal_form" not in at(tokens, index + 1).tags  # "Acme, Inc."
    return token.text in _SEPARATORS or (spaced and token.text in ("-", "/")) or token.kind in (Kind.GAP, Kind.NOISE)


def segments(sentence: Sentence) -> Iterator[list[Token]]:
    """The stretches of a line between separators. Beside Chinese, a space is one too."""
    run: list[Token] = []
    before, han = EDGE, IS_HAN.search(sentence.text)
    for index, token in enumerate(sentence.tokens):
        spaced = before.end < token.start
        if _separates(sentence.tokens, index, spaced=spaced):
            yield run
            run = []
        elif han and spaced and run and (IS_HAN.match(token.text) or IS_HAN.match(before.text)):
            yield run
            run = [token]
        else:
            run.append(token)
        before = token
    yield run


def is_machine(sender: Address) -> bool:
    return bool(_MACHINE.match(sender.email.lower()))


def _is_portal(scan: Scan) -> bool:
    if not is_machine(scan.document.author):
        return False
    openings = (source.text[:_OPENING] for source in scan.sources.values())
    return any("portal" in hit.tags for text in openings for hit in phrases("intents").scan(text))


class Author:
    """The writer of a mail, told from our own firm and from whoever forwarded it."""

    def __init__(self, scan: Scan, own_domains: list[str]) -> None:
        author = scan.document.author
        self._scan, self._email = scan, author.email.lower()
        self._quoted: dict[tuple[str, int], bool] = {}
        self.display = words(plain(author.name))
        self.mailbox = words(author.email.partition("@")[0])
        self.stem = stem(author.domain)
        own = own_domains or [each.domain for each in scan.document.recipients]
        self.own_stems = {stem(domain) for domain in own} - {self.stem}
        if _is_portal(scan):
            self.own_stems.add(self.stem)
            self.stem = ""  # A portal writes for the buyer, and is not the buyer.

    def share(self, names: list[str]) -> int:
        return share_of(self.stem, names)

    def wrote(self, sentence: Sentence) -> bool:
        if self._scan.document.forwarded_from:
            return Zone.FORWARDED in sentence.zones or sentence.source.part.file is not None
        if Zone.QUOTED not in sentence.zones:
            return True
        mail = sentence.source.part.id, sentence.voice
        if mail not in self._quoted:
            self._quoted[mail] = self._is_sender(self._scan.header_of(sentence).partition("\nto:")[0])
        return self._quoted[mail]

    def _is_sender(self, header: str) -> bool:
        if not self._email:
            return False
        return self._email in header or (bool(self.display) and set(self.display) <= set(words(header)))
