"""Every quantity and every row must be used by an item or explained by a role. One left over holds the mail."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal

from rules.analysis import View
from rules.checks.mistaken import mistaken_counts
from rules.checks.unlisted import explained_away, skipped_entries, stray_codes, uncounted
from rules.document import Span, Zone
from rules.items import Items, Line
from rules.items.quantities import PERHAPS, PLACED, SURE
from rules.items.quantities.placing import follows_request
from rules.items.spot import Spot, tagged
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content

_MOST_LINES = 200
_LONGEST_UNIT = 3  # Letters of one that no word list knows, at the end of a line.
_SECOND_ITEM = 10  # After a comma in a line, a smaller number is a feature: "tray, 5 compartments".


class _Number:
    """A number outside the item tables that no item uses."""

    def __init__(self, items: Items, sentence: Sentence, token: Token) -> None:
        self.items, self.sentence, self.token = items, sentence, token
        index = sentence.index_at(token.start)
        self.before, self.following = at(sentence.tokens, index - 1), sentence.tokens[index + 1 : index + 5]
        self.after = at(self.following, 0)
        self.has_noun = is_content(self.after)
        self.lines = items.counted_by(token)  # Lines that the scanner saw here, and then set aside.
        self.in_subject = sentence.source.part.format == "subject"

    def is_loose(self, used: set[Decimal], names: list[Span]) -> bool:
        token, sentence = self.token, self.sentence
        lines = [line for line in self.items.at(token.span) if line.quantity]
        if not self.in_subject and any(map(self._goes_with_the_count, lines)):
            return True
        if self._repeats(used) or self._is_an_article():
            return False
        if token.strength == SURE or self._follows_request():
            return True
        if token.strength == PLACED and not sentence.listed and self._sets_the_scene():
            return False
        if self.in_subject:
            return self._contradicts_the_body()
        if self.lines:
            return True
        if self._counts_a_row_again():
            return True
        if self._is_boilerplate():
            return False
        if sentence.listed and lines:
            return self._starts_a_second_item(lines[0]) or self._is_asked_for_before(lines[0])
        return self._is_loose_in_prose(names)

    def _goes_with_the_count(self, line: Line) -> bool:
        """As in "40 or 200 pcs", "40 strips / 120 strips" and "24 boots with 72 labels", whatever the unit or link."""
        token, count = self.token, line.quantity
        if token.measure or count is None or not (token.value and count.value):
            return False
        spot = Spot.of(self.sentence, token)
        if "or" in self.after.tags and count in (spot.near(2), spot.near(3)):
            return True
        named = self.has_noun and any(len(word.text) > _LONGEST_UNIT for word in self.following[:2])
        counted = Spot.of(self.items.scan.sentence_at(count.span), count).after
        if (named and self.after.text == counted.text) or "color" in self.after.tags & counted.tags:
            return True
        spoken = not self.sentence.bullet and "request" in self.sentence.role_tags
        return spoken and named and count.start < token.start and count.value > 1 and token.value % count.value == 0

    def _follows_request(self) -> bool:
        asked = follows_request(Spot.of(self.sentence, self.token))
        return asked and not self.in_subject and not self._is_boilerplate()

    def _repeats(self, used: set[Decimal]) -> bool:
        return bool(used.intersection(self.token.values)) and (self.in_subject or not self._counts_another_thing())

    def _counts_another_thing(self) -> bool:
        """Two lines often have the same count."""
        items, sentence = self.items, self.sentence
        if any(line.named and not items.names_kept(line) for line in self.lines):
            return True
        spoken = not sentence.listed or "request" in sentence.role_tags
        if spoken and items.at(sentence.span):
            joined = "and" in self.before.tags and self.has_noun
            return joined or not items.speaks_of(self.following)
        if self.has_noun and not items.speaks_of(self.following):
            return True
        words = [token for token in sentence.tokens if token.clause == self.token.clause and is_content(token)]
        return bool(words) and not items.speaks_of(words)

    def _is_an_article(self) -> bool:
        """Such as "one" and "two" in running text, and the 1 of "page 1 of 1"."""
        token = self.token
        small = (token.form == "spelled" and (token.value or 0) < 3) or (token.value == 1 and not self.lines)
        return small and token.strength < SURE and "add" not in self.sentence.role_tags

    def _contradicts_the_body(self) -> bool:
        if any(map(self.items.names_kept, self.lines)):
            return True
        spans = [span for line in self.items.lines[:_MOST_LINES] for span in line.values.values()]
        in_a_name = any(self.token.text in self.items.scan.folded(span) for span in spans)
        return self.items.speaks_of(self.following) and self.token.measure != "bulk" and not in_a_name

    def _counts_a_row_again(self) -> bool:
        """Such as "version 1 had 900 m2 of panel", beside a table that asks for panel by the square metre."""
        rows = [line.quantity for line in self.items.lines[:_MOST_LINES] if line.row and line.quantity]
        same_unit = self.token.measure and any(count.unit == self.token.unit for count in rows)
        return bool(same_unit) and self.items.speaks_of(self.following)

    def _is_boilerplate(self) -> bool:
        """A number with no unit in a signature, or in the running text of a file that has an item table."""
        sentence = self.sentence
        tabled = sentence.source.part.file is not None and any(line.row for line in self.items.lines[:1])
        return Zone.SIGNATURE in sentence.zones or (tabled and not sentence.bullet)

    def _starts_a_second_item(self, line: Line) -> bool:
        """In "200 bolts, 300 nuts" the second number is no part of the first name."""
        token, count = self.token, line.quantity
        if token.measure or count is None:
            return False
        if token.strength == PLACED and self.before.kind is Kind.GAP:
            return True
        leads = all(count.start <= span.start for span in line.values.values())
        named = self.has_noun and (len(self.following[0].text) > _LONGEST_UNIT or len(self.following) > 1)
        return leads and self.before.text in (",", "/", "+") and named and (token.value or 0) >= _SECOND_ITEM

    def _is_asked_for_before(self, line: Line) -> bool:
        """A request typed without capitals or stops looks like one list entry, however many things it names."""
        asked = any(hit.start < self.token.start for hit in tagged(self.sentence.roles, "asking"))
        earlier = line.quantity is not None and self.token.start < line.quantity.start
        return asked and earlier and not self.token.measure and self.after.kind is Kind.WORD

    def _is_loose_in_prose(self, names: list[Span]) -> bool:
        token, tags = self.token, self.sentence.role_tags
        after_name = is_content(self.before) and self.sentence.written(self.before)[0].isupper()
        if after_name and not (token.measure or self.has_noun or "change" in tags):
            return False  # "Ward 4"
        if name := next(filter(token.span.overlaps, names), None):
            return self._ends_one_thing_of(name) if token.measure else token.strength == PLACED
        if token.measure == "bulk" and self._may_be_an_amount():
            return True
        if self._sets_the_scene():
            return False
        if "asking" in tags and "of" in self.after.tags and any(map(is_content, self.following[1:2])):
            return True  # "Quote for 3,400 metres of tape"
        return not token.measure or token.strength == PLACED or token.unit == "t" or bool(tags & {"add", "change"})

    def _ends_one_thing_of(self, name: Span) -> bool:
        """The name "primer 25 litres, roller covers" runs over two lines. "Pipe 6 m, galvanised" does not."""
        rest = self.sentence.within(self.token.end, name.end)
        parted = at(rest, 0).text == "," or "and" in at(rest, 0).tags
        leads = any(line.quantity and line.quantity.start < name.start for line in self.items.at(name))
        return self.token.measure == "bulk" and parted and not leads and any(map(is_content, rest))

    def _may_be_an_amount(self) -> bool:
        """A weight, volume or length outside every name is no name's size."""
        counts = (line.quantity for line in self.items.at(self.sentence.span) if line.quantity)
        if self.has_noun or "of" in self.after.tags:
            return any(count.unit == self.token.unit for count in counts)
        closes = self.after.text in ("", ",", ".", ";", "?", "(")
        return closes and (self.before.text == "," or "asking" in self.sentence.role_tags)

    def _sets_the_scene(self) -> bool:
        """Such as "We board 70 cats" before a request for other things, or "It is for 9 houses" after it."""
        token, sentence, lines = self.token, self.sentence, self.items.lines
        if not lines or "add" in lines[0].sentence.role_tags or self._may_ask():
            return False
        first = lines[0].quantity
        earlier = lines[0].region.part != token.part or (first is not None and token.end <= first.start)
        told_first = earlier and token.strength == PERHAPS and not sentence.listed
        if not (told_first or ("purpose" in self.before.tags and not token.measure)):
            return False
        coded = any(each.kind is Kind.CODE for each in sentence.tokens if 0 <= each.clause - token.clause <= 1)
        return any(map(is_content, self.following[:2])) and not coded and not self.items.speaks_of(self.following[:3])

    def _may_ask(self) -> bool:
        sentence = self.sentence
        if sentence.bullet or sentence.role_tags & {"add", "change"}:
            return True
        cue = "request" if self.items.at(sentence.span) else "asking"
        asks = [hit.start for hit in sentence.roles if cue in hit.tags]
        return asks[0] < self.token.start if asks else sentence.question


def unused_lines(view: View, items: Items, counted: list[Token], named: list[Span]) -> Iterator[Span]:
    """`counted` are the quantities of the proposed items, and `named` the places of their other values."""
    uses = Counter(token.span for token in counted)
    repeats = Counter(token.values for token in counted if token.role == "restated")
    uncounted_lines = any(line.quantity is None for line in items.lines)
    covered = {line for span in named for line in items.at(span)} if uncounted_lines else set()
    for line in items.lines:
        if line.quantity is None:
            if line not in covered:
                yield line.region
        elif uses[line.quantity.span] > 0:
            uses[line.quantity.span] -= 1
        elif repeats[line.quantity.values] > 0:
            repeats[line.quantity.values] -= 1
        else:
            yield line.region if line.row else view.scan.quote(line.quantity.span)


def unused_words(view: View, items: Items, counted: list[Token], named: list[Span]) -> Iterator[Span]:
    """Numbers, codes and things in the text that could be lines, but that no line accounts for."""
    taken = {token.span for token in counted}
    free = [
        (sentence, token)
        for sentence, token in items.counts
        if not (token.role or token.span in taken or Zone.QUOTED in sentence.zones)
        and not any(line.role or items.is_wanted(line) for line in items.counted_by(token))
    ]
    used = {value for token in counted for value in token.values}
    used.add(sum((token.value for token in counted if token.value), Decimal(0)))
    names: dict[Sentence, list[Span]] = defaultdict(list)
    for span in named if free else ():
        names[view.scan.sentence_at(span)].append(span)
    for sentence, token in free:
        if _Number(items, sentence, token).is_loose(used, names[sentence]):
            yield view.scan.quote(token.span)
    yield from stray_codes(view, items, named)
    yield from uncounted(view, items, named)
    yield from mistaken_counts(view, items)
    yield from explained_away(view, items)
    yield from skipped_entries(view, items)
