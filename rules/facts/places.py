"""Places, ships and carriers: names that a label, a preposition or an Incoterm introduces."""

import re
from collections.abc import Iterator

from config.schema import Schema
from rules.document import Span, Zone
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, OTHER, Fact, concept, is_old, rest_of_field, trim
from rules.facts.names import HEADED_VOYAGE, is_name, proper_name, starts_other
from rules.facts.routes import stops
from rules.mentions.identifiers import bare
from rules.mentions.lexicon import forms
from rules.mentions.phrases import Hit
from rules.mentions.scan import Scan
from rules.mentions.sentences import Announcement, Sentence
from rules.mentions.tokens import Kind, Token, any_tagged, at, spanning
from rules.text import IS_HAN

MOST_LINES = 5  # Of an address.
_VOYAGE = re.compile(r"(?:v\.? ?)?(?=\w*\d\d)([a-z\d]{3,9})(?![\w./-]\w)")
_CUE_REACH, _LABEL_REACH = 6, 3  # Characters before and after the name of a ship.


def _ends_place(sentence: Sentence, token: Token, before: Token) -> bool:
    if token.kind in (Kind.DATE, Kind.NOISE) or token.measure == "period" or token.means("incoterms"):
        return True
    if token.tags & {"deadline", "placeholder", "prose"}:
        return True
    return before.text == "," and token.kind is Kind.WORD and not is_name(sentence, token)


def _labelled(sentence: Sentence, index: int, family: str, *, plain: bool) -> list[Token]:
    if at(sentence.tokens, index).means("incoterms"):
        return []
    if not plain or family == "name":
        return proper_name(sentence, index, address=family == "place")
    value = rest_of_field(sentence, index)
    for place, token in enumerate(value):
        if _ends_place(sentence, token, at(value, place - 1)):
            value = trim(value[:place], frozenset({"link", "filler"}))
            break
    return value if any(is_name(sentence, token) and "filler" not in token.tags for token in value) else []


def _voyage(sentence: Sentence, index: int) -> Span | None:
    links = {"/", ",", "-", "(", ".", *forms("voyage_prefix")}
    while (token := at(sentence.tokens, index)).text in links:
        index += 1
    if token.kind not in (Kind.CODE, Kind.NUMBER):
        return None
    found = _VOYAGE.match(sentence.source.text, token.start, sentence.end)
    return Span(token.part, *found.span(1)) if found else None


def _has_voyage(sentence: Sentence, run: list[Token]) -> bool:
    end = run[-1].end
    if any("voyage" in hit.tags and 0 <= hit.start - end < _LABEL_REACH for hit in sentence.labels):
        return True
    after = at(sentence.tokens, sentence.index_from(end))
    numbered = after.kind in (Kind.CODE, Kind.NUMBER)
    return numbered and HEADED_VOYAGE.fullmatch(sentence.source.text, after.start, after.end) is not None


class _Places:
    def __init__(self, sentence: Sentence, schema: Schema) -> None:
        self._sentence, self._schema = sentence, schema
        self._seen: set[int] = set()  # The starts of the tokens that some fact has taken.

    def find(self) -> Iterator[Fact]:
        sentence, fields = self._sentence, self._schema.fields
        for announcement in sentence.announcements:
            for family in ("place", "name"):
                yield from self._announced(announcement, family)
        if Zone.SIGNATURE in sentence.zones:
            return
        if "vessel" in fields:
            for index, token in enumerate(sentence.tokens):
                if is_name(sentence, token) and not is_name(sentence, at(sentence.tokens, index - 1)):
                    yield from self._ship_or_carrier(index)
        shipping = "port_of_discharge" in fields
        if shipping or "destination" in fields:
            for name, run, strength in sorted(stops(sentence, shipping=shipping), key=lambda stop: -stop.strength):
                yield from self._facts(name, "place", run, strength)

    def _needs_colon(self, label: Hit, name: str) -> bool:
        """Whether a label is an everyday word in prose: "to", "line", "via" (a port or a carrier), "delivery by"."""
        sentence = self._sentence
        if label.tags & {"addressee", "supplier", "delivery_date"} or sentence.after(label).text in forms("no_place"):
            return True
        if name == "carrier":
            return "position" in sentence.holder(label).tags
        if sentence.source.text[label.start : label.end] in forms("ship_as_verb"):
            return "article" not in at(sentence.tokens, sentence.index_at(label.start) - 1).tags
        via = any(word in sentence.source.text[label.start : label.end] for word in forms("via"))
        return via and name == OTHER and "carrier" in self._schema.fields

    def _announced(self, announcement: Announcement, family: str) -> Iterator[Fact]:
        label, index, plain = announcement
        name = concept(label.tags, self._schema, family)
        if not name or (not plain and self._needs_colon(label, name)):
            return
        if label.tags & {"addressee", "supplier"} and Zone.QUOTED in self._sentence.zones:
            return  # The "From:" of a quoted mail.
        holder = self._sentence.holder(label)
        if "honorific" in holder.tags and self._sentence.written(holder).istitle():
            return  # Ms Lee is no motor ship.
        runs_on = self._sentence.after(label) is at(self._sentence.tokens, index) and not plain
        if runs_on and IS_HAN.match(self._sentence.after(label).text) and name != "destination":
            return  # With no spaces, a label's word may only open a sentence: "船公司最终通知为准".
        if family == "name" and "ship" in at(self._sentence.tokens, index).tags:
            index += 1
        run = _labelled(self._sentence, index, family, plain=plain)
        if family == "place" and "addressee" in label.tags and any_tagged(run, "legal_form"):
            return  # The "To:" of a letter.
        yield from self._facts(name, family, run, LABEL if plain else LOOSE_LABEL)

    def _ship_or_carrier(self, index: int) -> Iterator[Fact]:
        sentence, start = self._sentence, self._sentence.tokens[index].start
        run = proper_name(sentence, index)
        if run and run[0].tags & {"article", "ship"}:
            run = run[1:]
        if not run or starts_other(sentence, run[0]):
            return
        cued = {tag for hit in sentence.cues if 0 <= start - hit.end < _CUE_REACH for tag in hit.tags}
        if _has_voyage(sentence, run):
            yield from self._facts("vessel", "name", run, CUE)
        elif "vessel" in cued:
            shouted = len(run) > 1 and all(sentence.written(token).isupper() for token in run)
            yield from self._facts("vessel", "name", run, CUE if shouted else HINT)
        elif "carrier" in cued:
            yield from self._facts("carrier", "name", run, CUE if any_tagged(run, "carrier") else HINT)

    def _facts(self, name: str, family: str, run: list[Token], strength: int) -> Iterator[Fact]:
        """The fact for a name that is still free, and for the voyage after that of a ship."""
        sentence, fields = self._sentence, self._schema.fields
        if not run or run[0].start in self._seen or (name != OTHER and name not in fields):
            return
        if len(run) < 3 and starts_other(sentence, run[0]) and not IS_HAN.match(run[0].text):
            return  # It is itself a label.
        if strength > HINT:
            self._seen.update(token.start for token in run)
        old = is_old(sentence, sentence.index_at(run[0].start))
        doubtful = family == "place" and "destination" in fields and strength < LABEL
        past = doubtful and sentence.has_role(run[0].clause, "past")
        yield Fact(OTHER if past else name, family, spanning(run), sentence, strength, old=old)
        if name == "vessel" and "voyage" in fields and (span := _voyage(sentence, sentence.index_from(run[-1].end))):
            key = bare(sentence.source.text[span.start : span.end])
            yield Fact("voyage", "identifier", span, sentence, strength, key, old)


def find(sentence: Sentence, schema: Schema) -> Iterator[Fact]:
    return _Places(sentence, schema).find()


def _is_next_line(scan: Scan, above: Span, below: Span) -> bool:
    text = scan.sources[above.part].text
    line_end = text.find("\n", above.end, below.start)
    if line_end < 0 or text.find("\n", line_end + 1, below.start) >= 0:
        return False
    return text.find("\t", above.end, below.start) < 0


def join_lines(facts: list[Fact], scan: Scan) -> list[Fact]:
    """Makes one fact of an address that runs over the lines under its label."""
    kept: list[Fact] = []
    first_lines: dict[tuple[str, Hit | None], Fact] = {}
    keys: dict[Fact, list[str]] = {}
    for fact in facts:
        label = fact.span.part, fact.sentence.heading
        labelled = fact.family == "place" and fact.sentence.heading is not None
        runs_on = labelled and fact.strength == LABEL and fact.name in ("destination", OTHER)
        above = first_lines.get(label) if runs_on else None
        if above and _is_next_line(scan, above.span, fact.span):
            above.span = above.span._replace(end=fact.span.end)
            keys.setdefault(above, [above.key]).append(fact.key)
            continue
        if above:
            # Beside another column, no one stretch of text holds the whole address.
            above.strength = fact.strength = HINT
        elif labelled:
            first_lines[label] = fact
        kept.append(fact)
    for fact, lines in keys.items():
        fact.key = " ".join(lines)
    return kept
