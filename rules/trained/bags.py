"""Describes a sentence, or a whole mail, to a classifier as a bag of words. A change here needs `make train`."""

from itertools import pairwise

from rules.analysis import Analysis
from rules.document import Zone
from rules.facts.parties import is_machine
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.text import TOKEN, words
from rules.thread import party
from rules.trained.passages import is_courtesy

_STEM = 5  # Letters.
_OPENING = 1500  # Characters of a sentence, or of each part of a mail.
_MOST_SENTENCES = 200
_MOST_PARTS = 4


def bag(folded: str) -> list[str]:
    tokens = ["9" if token.isdigit() else token for token in TOKEN.findall(folded, 0, _OPENING)]
    found = [
        *tokens,
        *map(" ".join, pairwise(tokens)),
        *(f"{token[:_STEM]}-" for token in tokens if len(token) > _STEM),
    ]
    return list(dict.fromkeys(["^^", *found]))  # The first carries the odds before any is read.


def spoken(scan: Scan) -> list[Sentence]:
    """What the sender says in the body, short of the signature."""
    body = (each for each in scan.current if each.source.part.file is None and each.source.part.format != "subject")
    return [each for each in body if Zone.SIGNATURE not in each.zones and not is_courtesy(each)][:_MOST_SENTENCES]


def of_mail(analysis: Analysis) -> list[str]:
    document = analysis.document
    sources = list(analysis.scan.sources.values())[:_MOST_PARTS]
    found = [each for source in sources for each in bag(source.text)]
    found += [f"subject={each}" for each in words(document.subject)]
    found += [f"mailbox={each}" for each in words(document.author.email.partition("@")[0])]
    signs = {
        "inside": party(document.author) in map(party, document.recipients),
        "machine": is_machine(document.author),
        "listed": document.header("list-unsubscribe"),
        "files": document.attachments,
    }
    return list(dict.fromkeys([*found, *(f"is={name}" for name, shown in signs.items() if shown)]))
