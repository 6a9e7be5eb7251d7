"""Where goods go and come from: places after "delivered to", "sails from", "ETA", an Incoterm and the like."""

from collections.abc import Iterator
from typing import NamedTuple

from rules.facts.fact import CUE, HINT, LOOSE_LABEL, OTHER
from rules.facts.names import proper_name, starts_other
from rules.mentions.lexicon import forms
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, any_tagged, at
from rules.text import IS_HAN

_LOADING, _DISCHARGE = "port_of_loading", "port_of_discharge"
_AT_ORIGIN = ("EXW", "FCA", "FAS", "FOB")  # These Incoterms name where the goods leave from.
_PREPOSITIONS = frozenset({"to", "at", "from", "purpose"})
_MOVEMENTS = frozenset({"destination", "eta", "etd", "other_date"})
_REACH = 12  # Tokens from a cue to its preposition.
_LONGEST_PORT = 3  # Words.
_LONGEST_JARGON = 3  # Letters.
_CLOSE = 4  # Tokens.
_ADJACENT = 3  # Characters.


class Stop(NamedTuple):
    name: str
    run: list[Token]
    strength: int


class _Phrase:
    """A preposition and the name after it, with the cue that says what happens there."""

    def __init__(self, sentence: Sentence, index: int, run: list[Token]) -> None:
        self.sentence, self.index, self.run = sentence, index, run
        self.word = word = sentence.tokens[index]
        cues = [hit for hit in sentence.cues if hit.tags & _MOVEMENTS]
        before = next((hit for hit in reversed(cues) if hit.start < word.start), None)
        self.before = before if before and index - sentence.index_at(before.start) < _REACH else None
        later = (hit for hit in cues if hit.start > word.start and sentence.clause_of(hit) == run[-1].clause)
        after = next(later, None)
        # "Wird am 5. in Hamburg erwartet": the verb can follow.
        trails = after and after.start - run[-1].end < _ADJACENT and sentence.after(after).kind is not Kind.DATE
        self.leading = None if trails else self.before
        cue = self.leading or after
        self.tags = cue.tags if cue else frozenset[str]()

    def _is_own_site(self) -> bool:
        """Such as "for our Leeds depot"."""
        sentence = self.sentence
        needed = any(hit.tags & {"wanted", "delivery_date"} for hit in sentence.cues)
        if not needed and not self.word.tags & {"to", "purpose"}:
            return False
        return any_tagged(sentence.tokens[self.index + 1 : sentence.index_from(self.run[-1].end) + 1], "site")

    def _is_sent_there(self) -> bool:
        if self.word.text in forms("into") or ("eta" in self.tags and "at" in self.word.tags):
            return True
        return "destination" in self.tags and bool(self.word.tags & {"to", "at"})

    def _is_denied(self) -> bool:
        """As in "Don't send it to Perth"."""
        said = self.sentence.source.text[self.sentence.start : self.word.start].rpartition(",")[2]
        return any(f" {words} " in f" {said}" for words in forms("denial"))

    def destination(self, used: set[Hit]) -> Stop | None:
        """Cues in `used` have been taken by the places before this one."""
        towards = self.word.tags & {"to", "at"}
        if "from" in self.word.tags and not towards:
            return None
        if self._is_denied():
            return Stop(OTHER, self.run, CUE)
        own = self._is_own_site()
        sent = self._is_sent_there() and (own or self.leading not in used)
        noun = self.sentence.source.style.capital_nouns and "article" in self.sentence.tokens[self.index + 1].tags
        if not (sent or own) or (noun and not own):  # "In den Laden" is no town.
            return Stop("destination", self.run, HINT) if towards else None
        if self.before:
            used.add(self.before)
        return Stop("destination", self.run, LOOSE_LABEL if sent and self.before else CUE)

    def _opens_schedule(self) -> bool:
        """A line such as "From Ningbo, ETD 5 May"."""
        opens = self.index == 0 and self.sentence.listed and bool(self.word.tags & {"to", "from"})
        return opens and any(hit.tags & {"etd", "eta"} for hit in self.sentence.cues)

    def _is_departure(self) -> bool:
        """Such as "loaded at Ningbo". A word for both "at" and "to" must come straight after its cue."""
        adjacent = self.before is not None and self.word.start - self.before.end < _ADJACENT
        return "etd" in self.tags and ("to" not in self.word.tags or ("at" in self.word.tags and adjacent))

    def port(self) -> Stop:
        word, tags, run = self.word, self.tags, self.run
        if self._opens_schedule():
            return Stop(_LOADING if "from" in word.tags else _DISCHARGE, run, CUE)
        if not word.tags & {"to", "at", "from"}:
            origin = any(each.text in forms("ex") for each in self.sentence.tokens[: self.index][-_CLOSE:])
            return Stop(_DISCHARGE, run, CUE if "etd" in tags or origin else HINT)  # "Sails for Rotterdam."
        if "other_date" in tags:
            return Stop(OTHER, run, CUE)
        stale = self.leading is not None and self.sentence.clause_of(self.leading) != word.clause
        cued = bool(tags) and not stale and self.sentence.source.part.format != "subject"
        if "from" in word.tags:
            cued = cued and ("etd" in tags or len(run) < _LONGEST_PORT)  # "From Acme Lens Tools"
            return Stop(_LOADING, run, CUE if cued or word.text in forms("ex") else HINT)
        name = _LOADING if self._is_departure() else _DISCHARGE
        return Stop(name, run, CUE if cued and "destination" not in tags else HINT)


def _after_incoterm(sentence: Sentence, index: int, term: str, *, shipping: bool) -> Stop | None:
    first = index + 2 if at(sentence.tokens, index + 1).text in (":", "-", "(") else index + 1
    run = proper_name(sentence, first, address=True)
    if not run:
        return None
    if shipping:
        return Stop(_LOADING if term in _AT_ORIGIN else _DISCHARGE, run, HINT)
    return Stop(OTHER if term in _AT_ORIGIN else "destination", run, CUE)


def _after_preposition(sentence: Sentence, index: int, used: set[Hit], *, shipping: bool) -> Stop | None:
    run = proper_name(sentence, index + 1, address=not shipping)
    if not run or (sentence.source.part.format == "subject" and "filler" in run[0].tags):
        return None
    if len(run) == 1 and any(hit.start == run[0].start and "container_no" in hit.tags for hit in sentence.labels):
        return None  # "Im Container verladen"
    if len(run) == 1 and run[0].means("packs") and sentence.source.style.capital_nouns:
        return None  # "Auf Paletten"
    phrase = _Phrase(sentence, index, run)
    return phrase.port() if shipping else phrase.destination(used)


def _cued_field(cue: Hit, *, shipping: bool) -> str | None:
    if not shipping:
        return "destination" if "destination" in cue.tags else None
    if "etd" in cue.tags:
        return _LOADING
    return _DISCHARGE if "eta" in cue.tags and "destination" not in cue.tags else None


def _after_cue(sentence: Sentence, cue: Hit, *, shipping: bool) -> Stop | None:
    """Such as "ETA Rotterdam" or "delivered Leeds"."""
    name = _cued_field(cue, shipping=shipping)
    if not name or "vessel" in cue.tags:
        return None
    first = sentence.index_from(cue.end)
    run = proper_name(sentence, first + 1 if sentence.after(cue).text == "(" else first, address=not shipping)
    if not run or starts_other(sentence, run[0]):
        return None
    short = len(run[0].text) <= _LONGEST_JARGON and sentence.written(run[0]).isupper()
    jargon = short and sentence.written(sentence.holder(cue)).islower()  # "Shipped LTL"
    any_noun = sentence.source.style.capital_nouns and not shipping
    return Stop(name, run, HINT if jargon or any_noun or IS_HAN.match(run[0].text) else CUE)


def stops(sentence: Sentence, *, shipping: bool) -> Iterator[Stop]:
    """The ports of a shipment, or else the destination of goods."""
    used: set[Hit] = set()
    for index, token in enumerate(sentence.tokens):
        stop = None
        if term := token.means("incoterms"):
            stop = _after_incoterm(sentence, index, term, shipping=shipping)
        elif token.tags & _PREPOSITIONS:
            stop = _after_preposition(sentence, index, used, shipping=shipping)
        if stop:
            yield stop
    for cue in sentence.cues:
        if stop := _after_cue(sentence, cue, shipping=shipping):
            yield stop
