"""Values that cannot be right as they are typed. No reader takes them, so they would go missing unseen."""

import re
from collections.abc import Iterator

from rules.analysis import View
from rules.document import Zone
from rules.facts.dated import AHEAD
from rules.items.spot import speaks, tagged
from rules.mentions.dates import NO_SUCH_DAY
from rules.mentions.identifiers import CONTAINER
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, any_tagged
from rules.record import Flag

_LIKE_A_CONTAINER = re.compile(r"[a-z]{3}u\d{3,9}")
_YEAR = re.compile(r"20\d\d")


def _is_bad_container(view: View, sentence: Sentence, token: Token) -> bool:
    if token.kind is not Kind.CODE or not _LIKE_A_CONTAINER.fullmatch(token.text):
        return False
    if CONTAINER.match(sentence.source.part.text, token.start):
        return False
    spoken = any("container_no" in hit.tags for hit in sentence.labels)
    return spoken and not any(fact.name in view.schema.fields for fact in view.facts.at(token.span))


def _is_missed_deadline(sentence: Sentence, token: Token) -> bool:
    """Such as "by 2 March 2027" in a mail of 16 March. Without its year, the day may be in the next."""
    today = sentence.source.style.today
    if not (today and token.days and max(token.days) < today and _YEAR.search(sentence.written(token))):
        return False
    due = any_tagged(sentence.tokens[: sentence.index_at(token.start)][-2:], "deadline")
    wanted = any(
        hit.start < token.start and sentence.clause_of(hit) == token.clause
        for hit in tagged(sentence.cues, "wanted", *AHEAD)
    )
    return (due or wanted) and not speaks(sentence, "past", "rival")


def _typos(view: View) -> Iterator[tuple[Token, str]]:
    boxed, asking = "container_no" in view.schema.fields, "respond_by" in view.schema.fields
    for sentence in view.scan.current:
        for token in () if Zone.SIGNATURE in sentence.zones else sentence.tokens:
            if NO_SUCH_DAY in token.tags:
                yield token, "There is no such date."
            elif asking and _is_missed_deadline(sentence, token):
                yield token, "This date had passed when the mail was sent."
            elif boxed and _is_bad_container(view, sentence, token):
                yield token, "A container's number has seven digits, and this has not."


def flags(view: View) -> list[Flag]:
    first = {message: token for token, message in reversed(list(_typos(view)))}
    return [Flag.at(view.scan.document, view.scan.quote(token.span), "typo", text) for text, token in first.items()]
