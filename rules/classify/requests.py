"""Tells a request from the mail that shares its words: offers, orders, chasers, newsletters and office talk."""

from functools import cached_property

from rules.analysis import Analysis
from rules.classify.intents import Intents
from rules.classify.verdict import Verdict, held
from rules.document import Address, Zone
from rules.facts.parties import is_machine
from rules.items import Line
from rules.items.quantities import PLACED, SURE
from rules.mentions.columns import Grid
from rules.mentions.identifiers import is_part_code
from rules.mentions.lexicon import is_known_language
from rules.mentions.tokens import Kind
from rules.record import OTHER
from rules.thread import party

REQUEST = Verdict("rfq", "request")
OFFICE = Verdict(OTHER, "office")
_ASIDE = frozenset({Zone.QUOTED, Zone.SIGNATURE})
_SAMPLE = 5  # Lines that are enough to show whether a list has prices.


def _is_plain(line: Line) -> bool:
    """Whether a line is an item by its form alone."""
    counted = line.quantity is not None and line.quantity.strength == SURE
    return line.row or line.sentence.bullet or "part_number" in line.values or counted


def _has_figures(grid: Grid, name: str) -> bool:
    texts = [grid.text(row[column]) for column in grid.named(name)[:1] for row in grid.rows[:_SAMPLE]]
    return any(char in "123456789" for text in texts for char in text)


class Request:
    """The evidence for and against a mail being a request."""

    def __init__(self, analysis: Analysis, intents: Intents, follows: str | None) -> None:
        self.analysis, self.document, self.intents, self.follows = analysis, analysis.document, intents, follows
        self.view = analysis.view(analysis.schemas["rfq"])
        assert self.view.items
        self.scan, self.items = self.view.scan, self.view.items
        self.asked = intents.weight("request")
        self.lines = [line for line in self.items.lines if line.quantity]
        self.new = [line for line in self.lines if not self._is_quoted(line) and "unlabelled" not in line.doubts]

    def verdict(self) -> Verdict:
        if self._revises():
            return REQUEST
        return self._other_business() or self._chaser() or self._asking() or self._possible() or OFFICE

    def _is_quoted(self, line: Line) -> bool:
        return line.quantity is not None and Zone.QUOTED in self.scan.zones(line.quantity.span)

    @cached_property
    def priced(self) -> bool:
        """The lines have prices that are no targets."""
        tokens = [token for line in self.new[:_SAMPLE] for token in self.scan.tokens(line.region)]
        if any(token.kind is Kind.AMOUNT and token.role != "target" for token in tokens):
            return True
        return any(_has_figures(grid, "unit_price") for grid in self.scan.grids)

    @cached_property
    def bulk(self) -> bool:
        """Sent to a list of subscribers. A group alias, which takes posts, is no such list."""
        return bool(self._is_sent_to_a_list() or self.intents["bulk"]) and not self.document.header("list-post")

    def _is_sent_to_a_list(self) -> bool:
        header = self.document.header
        return bool(header("list-unsubscribe")) or header("precedence").lower() in ("bulk", "junk")

    @cached_property
    def inside(self) -> bool:
        """Written by a colleague. A buyer's copy to their own colleague, or a shared free-mail domain, is not that."""
        author = party(self.document.author)
        if own := self.analysis.desk.own_domains:
            return author in {party(Address(f"desk@{domain}")) for domain in own}
        return {party(each) for each in self.document.recipients} == {author}

    @property
    def _in_a_thread(self) -> bool:
        return self.follows == "rfq" or "request" in self.intents.stale

    def _revises(self) -> bool:
        named = any(line.named for line in self.lines)
        known = self.asked or self.intents["interest"] or self._in_a_thread or named
        return bool(self.items.changes and known) and not (self.intents["offer"] or self.bulk or self.inside)

    def _other_business(self) -> Verdict | None:
        intents, titled = self.intents, "request" in self.intents.titled
        if intents["withdrawal"] and not (self.new and self.asked):
            return held(OTHER, "withdrawal", "The sender withdraws a request.", "withdrawn")
        confirms = "confirmation" in intents.titled or (intents["confirmation"] and intents["shipping"] < 2)
        if confirms and self.asked < 2:
            return Verdict(OTHER, "confirmation")
        if intents["order"] and not titled:
            return held(OTHER, "order", "This looks like an order, not a request for a quote.", "purchase_order")
        if self._is_offer():
            if self.asked and self.lines and not (self.priced or self.bulk or self.inside):
                return held("rfq", "request", "This reads like an offer, but it lists things with no prices.")
            return Verdict(OTHER, "own_quote" if self.inside else "offer")
        return Verdict(OTHER, "newsletter") if self._is_newsletter() else None

    def _is_offer(self) -> bool:
        phrases = self.intents["offer"]
        if not phrases:
            return False
        offering = phrases + sum((self.priced, self.bulk))
        asking = self.asked + (2 if self.new and not self.priced else 0)
        return offering > asking or (self.priced and phrases > 2)

    def _is_newsletter(self) -> bool:
        if not self.bulk:
            return False
        facts = self.view.facts
        formal = self.intents["portal"] or facts.best("rfq_number") or facts.best("respond_by")
        if "request" in self.intents.titled and (formal or self.document.attachments):
            return False
        if self.asked and self.new and not self._is_sent_to_a_list():
            return False  # Some firms put a word on unsubscribing under every mail.
        asked_for = [
            line for line in self.new if line.row or line.sentence.listed or "asking" in line.sentence.role_tags
        ]
        return not (self.asked and any(_is_plain(line) and not line.doubts for line in asked_for))

    def _chaser(self) -> Verdict | None:
        if not self.intents["chaser"]:
            return None
        if self.new and self.follows == "rfq":
            return Verdict("rfq", "chaser")  # Comparing it with the earlier mail shows whether it changes anything.
        sets_terms = not self._in_a_thread and {"respond_by", "delivery_date"} <= self.view.stated
        if self.new or sets_terms:
            return held("rfq", "chaser", "This may be a reminder of an earlier request, not a new one.")
        if self.lines and self.follows is None:
            message = "The sender is waiting for a quote on a request that is not on file."
            return held(OTHER, "chaser", message, "unknown_request")
        return Verdict(OTHER, "chaser")

    def _is_office_talk(self) -> bool:
        phrases = self.intents["office"] + self.intents["reminder"]
        listing = self.items.changes or (not self.priced and any(map(_is_plain, self.new)))
        if not phrases or (not self.inside and (listing or (self.asked and self.items.counts))):
            return False
        return not self.asked or (not self.new and (self.inside or self.asked < phrases))

    def _asking(self) -> Verdict | None:
        if self._is_office_talk():
            return OFFICE
        hinted = self.new and not self.inside and (self.intents["interest"] or self._in_a_thread)
        if not (self.asked or hinted):
            return None
        intents = self.intents
        doubts = (
            self.inside or intents["answer"] or intents["withdrawal"],
            intents["offer"] and self.priced,
            intents["portal"] and is_machine(self.document.author) and not any(line.row for line in self.new),
            self.bulk and not all(line.row or "part_number" in line.values for line in self.new),
            any(_has_figures(grid, "unit_price") for grid in self.scan.grids),
        )
        if any(doubts):
            return held("rfq", "request", "This may not be a customer's new request. Check who writes, and why.")
        return REQUEST

    def _possible(self) -> Verdict | None:
        """No phrase says that the mail asks for a price, but it may all the same."""
        unsure = held("rfq", "request", "This may be a request, but it does not say so.")
        if self.inside:
            # Buyers who put their suppliers in Bcc address the mail to themselves.
            return unsure if any(line.row or "part_number" in line.values for line in self.new) else None
        spoken = [sentence for sentence in self.scan.current if Zone.SIGNATURE not in sentence.zones]
        if self.intents.stale:
            spoken = [sentence for sentence in spoken if sentence.source.part.id != "subject"]
        wants = any(sentence.role_tags & {"request", "add", "change"} or sentence.question for sentence in spoken)
        if self.new and all(map(_is_plain, self.new)) and not self.priced and not self.intents["shipping"]:
            has_terms = self.view.stated & {"destination", "delivery_date", "incoterm", "respond_by"}
            if all(line.row for line in self.new) or (wants and has_terms):
                return REQUEST
        counts = [token for sentence, token in self.items.counts if not sentence.zones & _ASIDE]
        free = [token for token in counts if not token.role]
        counted = any(token.strength >= PLACED for token in counts)  # Whatever role the scanner gave the number.
        coded = any(is_part_code(token, self.scan.style) for sentence in spoken for token in sentence.tokens)
        answers = self.items.concerns or self._in_a_thread or "interest" in self.intents.stale
        foreign = any(not is_known_language(each.text) for name, each in self.scan.sources.items() if name == "body")
        signs = (
            self.new or self.items.changes or counted or any(token.measure for token in free),
            free and (wants or answers or foreign or coded),
            answers and counts,
            wants and (coded or answers or self.intents["interest"]),
        )
        return unsure if any(signs) else None
