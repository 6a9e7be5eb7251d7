"""The scanner trusts only lines of a plain shape. Any other is a guess, for a person or a second reader to settle."""

import re

from rules.document import Span
from rules.facts.fact import announced
from rules.items.describe import code_in
from rules.items.line import UNCLEAR, Line
from rules.items.quantities import PLACED, SURE
from rules.items.quantities.placing import COUNTED, opens_item
from rules.items.spot import Spot, says, speaks, tagged
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, any_tagged, at, is_content, spanning
from rules.text import HAN, IS_HAN

_MOST_FELLOWS = 50
_LONGEST_UNIT = 4  # Capital letters, as in GPH.
_LONGEST_SYMBOL = 2  # Letters of a unit that is no word, as in mm.
_MOST_STRAY_WORDS = 1
_NEW_LINE = re.compile(r"\n *[A-Z]\w* ")  # Two lines of a list, taken for one wrapped sentence.
_WORD = re.compile(rf"[^\W\d]{{3}}|[{HAN}]")
_CUT_SIZE = re.compile(r"\d ?[x*] ?\d+$")  # The name would start in the middle of a size.
_ARTICLE = re.compile(r"[\w/]+-[\w/-]+")
_SETS_APART = (",", "-", ":", "=", "(", ")", ";", "/")


class _Shape:
    """A line outside the tables. `above` is the line before it in the same sentence."""

    def __init__(self, scan: Scan, line: Line, count: Token, above: Line | None) -> None:
        self.scan, self.line, self.count, self.above = scan, line, count, above
        self.sentence = scan.sentence_at(count.span)
        self.spot = Spot.of(self.sentence, count)
        product = line.values.get("product")
        self.name = scan.tokens(product) if product else []

    def is_plain(self) -> bool:
        if self._has_odd_name() or self._hides_another_count() or self._has_two_codes() or self._heads_a_list():
            return False
        return self._is_named_nearby() and self._is_asked_for() and not self._may_be_a_feature()

    def _is_labelled(self) -> bool:
        return any("quantity" in hit.tags for hit, _, _ in announced(self.sentence))

    def _is_asked_for(self) -> bool:
        """In "For six wells, please quote 12 screens" the request does not cover the first number."""
        sentence, count = self.sentence, self.count
        if sentence.bullet or self.line.shared or self._is_labelled():
            return True
        cues = tagged(sentence.roles, "request", "add", "change")
        if not cues:
            return sentence.listed or sentence.question or self._goes_on_asking()
        if cues[0].start < count.start:
            return True
        turns = any_tagged(sentence.within(count.end, cues[0].start)[-1:], "and")  # "I have 22 and want more"
        return (sentence.clause_of(cues[0]) == count.clause and not turns) or self._goes_on_asking()

    def _goes_on_asking(self) -> bool:
        """As in "And 50 pcs of the AB-100." after a request."""
        before = self.sentence.previous
        if before is None or not (speaks(before, "request", "add") or before.text.endswith(":")):
            return False
        if any_tagged(before.tokens, "greeting", "sign_off") and not speaks(before, "request"):
            return False
        return self.above is not None or opens_item(self.spot) or (self.line.coded and self.count.strength == SURE)

    def _may_be_a_feature(self) -> bool:
        """After a comma, "89 drive links" or "4 ft bury" may only describe the thing before."""
        spot, count = self.spot, self.count
        if self.above and self.above.quantity and count.form == "break" != self.above.quantity.form:
            return True  # Nor are "pitch 50, and 100 wheels" price breaks.
        if self.above and count.measure == "bulk" and spot.before.text == spot.after.text == ",":
            return not self.line.shared  # "120 slings, 2 m, SX-220"
        if self.above is None or self.line.shared or spot.before.text != "," or not self._leads():
            return False
        if self.line.coded or count.measure in COUNTED or spot.after.tags & {"of", "times"}:
            return False
        return bool(count.measure) or ", " in self.scan.folded(self.above.region)

    def _leads(self) -> bool:
        return bool(self.name) and self.name[0].start >= self.count.start

    def _is_named_nearby(self) -> bool:
        """No unknown words stand between the count and its name."""
        if not self.name:
            return True
        first, last, count = self.name[0], self.name[-1], self.count
        if not self.sentence.span.overlaps(first.span):
            is_break = self.line.shared and sum(token.strength >= PLACED for token in self.sentence.tokens) > 1
            return is_break or self.line.region.overlaps(first.span) or not self._own_words()
        if self._leads():
            between = self.scan.document.text(Span(count.part, count.end, max(first.end, count.end)))
            spoken = any_tagged(self.sentence.within(count.end, first.start), "prose")
            if spoken or _NEW_LINE.search(between) or _CUT_SIZE.search(between):
                return False
            return self.sentence.listed or self.line.shared or self.spot.after.text != "," or first.start < count.end
        return self.line.shared or len(self._unknown(last.end, count.start)) <= _MOST_STRAY_WORDS

    def _own_words(self) -> list[Token]:
        """Those of its clause, which may be the true name. In "decaf, 10 bags" they stand before the comma."""
        first = self.count.clause - (self.spot.before.text == ",")
        clause = [token for token in self.sentence.tokens if first <= token.clause <= self.count.clause]
        return self._unknown(clause[0].start, clause[-1].end)[_MOST_STRAY_WORDS:]

    def _unknown(self, start: int, end: int) -> list[Token]:
        sentence = self.sentence
        known = [Span(self.count.part, hit.start, hit.end) for hit in (*sentence.labels, *sentence.roles)]
        known += self.line.values.values()
        words = (token for token in sentence.within(start, end) if token.kind is Kind.WORD and not token.tags)
        return [token for token in words if not any(map(token.span.overlaps, known))]

    def _has_odd_name(self) -> bool:
        """Figures name nothing. A lone abbreviation is more likely a unit, and a lone Chinese character a verb."""
        if self.name and not self.line.coded and not _WORD.search(self.scan.folded(spanning(self.name))):
            return True
        if self._leads() and self.count.measure == "bulk" and self.name[0].means("packs"):
            return True  # "500 kg in cartons"
        if not self.line.coded and len(self.name) == 2 and "color" in self.name[1].tags:
            return True  # "72 of them, in smoke grey"
        if len(self.name) != 1:
            return False
        if says(self.name[0], "bare_size"):
            return True
        word = self.scan.document.text(self.name[0].span)
        if IS_HAN.match(word):
            return len(word) == 1
        if self._leads() and self.sentence.listed and self.spot.before.text == ":" and not self.line.coded:
            return not self.count.measure  # In "Rebar: 85 quintals" it is a unit.
        return word.isalpha() and word.isupper() and len(word) <= _LONGEST_UNIT and not self.sentence.listed

    def _hides_another_count(self) -> bool:
        """As the names "4 tray units" and "chairs and 25 5 ft tables" do."""
        if not self.count.measure and any(token.measure == "count" for token in self.name):
            return True
        if self._leads() and not self.sentence.listed and any(map(self._opens_another, range(1, len(self.name)))):
            return True
        numbers = (index for index, token in enumerate(self.name) if token.kind is Kind.NUMBER and not token.measure)
        return any(map(self._could_count, numbers))

    def _opens_another(self, index: int) -> bool:
        """In "caskets, 12 wall units" the number is a count, whatever the word after it suggests."""
        before, token, after = (at(self.name, index + step) for step in (-1, 0, 1))
        if token.kind is not Kind.NUMBER or not (before.text == "," or "and" in before.tags):
            return False
        if at(self.name, index - 2).kind is Kind.NUMBER or (token.value or 0) % 1 or "times" in after.tags:
            return False
        unit = self.scan.folded(token.span).split()[-1]
        spelt_out = unit.isalpha() and len(unit) > _LONGEST_SYMBOL
        return (spelt_out or not token.measure) and any(map(is_content, self.name[index + 1 : index + 3]))

    def _has_two_codes(self) -> bool:
        """In running text, the second is most often of a line whose count was missed."""
        if (self.sentence.listed and not speaks(self.sentence, "asking")) or self.count.form == "break":
            return False
        tokens = self.sentence.within(self.line.region.start, self.line.region.end)
        codes = (token for token in tokens if token.kind is Kind.CODE and code_in(self.sentence, [token]))
        return len({code.text for code in codes if _ARTICLE.fullmatch(code.text)}) > 1

    def _could_count(self, index: int) -> bool:
        before, token, after = (at(self.name, index + step) for step in (-1, 0, 1))
        if index == 0:
            return not self._leads() and is_content(after) and after.start > token.end and not self._closes_its_line()
        if "times" in before.tags and self.count.measure == "bulk" and token is self.name[-1]:
            return at(self.name, index - 2).kind is not Kind.NUMBER
        if is_content(after) and after.text == self.spot.after.text:
            return True  # "200 cones / 600 cones", in a unit that no list has.
        if before.tags & {"and", "or"}:
            return at(self.name, index - 2).kind is not Kind.NUMBER
        return before.text == "," and "times" in after.tags & self.spot.after.tags and not self.sentence.listed

    def _closes_its_line(self) -> bool:
        """Set apart and in pieces, as in "316 steel clamp, 40 pcs"."""
        before = self.spot.before
        apart = before.kind is Kind.GAP or before.text in _SETS_APART or "times" in before.tags or self._is_labelled()
        return apart and (self.count.measure in ("", "count") or not is_content(self.spot.after))

    def _heads_a_list(self) -> bool:
        """As in "Prices for a roof of 310 m2:"."""
        return self.sentence.text.endswith(":") and not self.line.shared and not self.line.coded


def _is_odd_one(line: Line, lines: list[Line], coded: int) -> bool:
    """A line with no code is doubted where others have one, and a bare number after a label."""
    count, sentence = line.quantity, line.sentence
    if count is None or line.coded or sentence.bullet:
        return False
    sure = count.strength == SURE or bool(count.measure)
    if not sure and sentence.listed and len(lines) == 1 and ":" in sentence.text:
        return True
    fellows = [other for other in lines[:_MOST_FELLOWS] if other.coded and other.sentence.block == sentence.block]
    if sure and sentence.listed and any(other.region.start >= other.sentence.start for other in fellows):
        return False
    joined = any(other.sentence is sentence for other in fellows) or (sure and speaks(sentence, "asking", "add"))
    return coded * 2 >= len(lines) and not joined


def _sets_the_scene(line: Line, following: Line) -> bool:
    """As the first sentence of "We have an order for 8 boats. Please quote 14 drums of resin" does."""
    if following.sentence is line.sentence or line.coded or line.shared or not line.in_prose:
        return False
    joined = speaks(following.sentence, "add") or any_tagged(following.sentence.tokens[:1], "and")
    return not joined and not speaks(line.sentence, "asking") and speaks(following.sentence, "asking")


def doubt_unplain(scan: Scan, lines: list[Line]) -> None:
    coded, tabled = sum(line.coded for line in lines), any(line.row for line in lines)
    seen: dict[Sentence, Line] = {}
    for line, following in zip(lines, lines[1:] + lines[-1:], strict=True):
        if line.row or line.quantity is None:
            continue
        aside = tabled and line.in_prose and not speaks(line.sentence, "add")
        aside = aside or _sets_the_scene(line, following)
        shape = _Shape(scan, line, line.quantity, seen.get(line.sentence))
        if aside or _is_odd_one(line, lines, coded) or not shape.is_plain():
            line.doubts.append(UNCLEAR)
        seen[line.sentence] = line
