"""Judges the values of an item by the line, row and column that each stands in."""

from rules.analysis import View
from rules.checks.finding import Finding
from rules.document import Span, Zone
from rules.facts.fact import CUE, is_old
from rules.items import Items, Line
from rules.items.spot import Spot
from rules.mentions.identifiers import bare, is_part_code
from rules.mentions.tokens import Kind, Token, is_content

_MONEY = ("target_price", "unit_price", "amount")
_IDENTITY = ("part_number", "product")


def _reason(role: str) -> str:
    if role == "old":
        return "superseded"
    return "other_role" if role in ("position", "reference", "year", "background") else role


def holds(line: Line, span: Span) -> bool:
    return line.region.overlaps(span) or any(span.overlaps(each) for each in line.values.values())


class LineJudge:
    def __init__(self, view: View, items: Items) -> None:
        self.view, self.scan, self.items = view, view.scan, items

    def quantity(self, homes: list[Line], copied: bool, found: Finding) -> None:
        """`homes` are the lines that the item's name and code point to. `copied` means the scanner's own reading."""
        token = found.token
        if token is None:
            return
        own = self.items.counted_by(token)
        wanted = [line for line in own if self.items.is_wanted(line)]
        role = token.role or next((line.role for line in own if not wanted), "")
        if role and role != "restated":
            found.doubts.append(_reason(role))
        elif not wanted:
            found.doubts += filter(None, [self._doubt_of_unread(token, homes, role)])
        elif self._is_another_row(token, wanted, homes):
            found.doubts.append("other_row")
        else:
            line = next((line for line in wanted if line in homes), wanted[0])
            # Where the scanner had to guess, another reader's agreement settles it, unless it made two guesses.
            guessed = copied or self._has_rival(line, token, homes)
            found.doubts += [doubt for doubt in line.doubts if guessed or doubt != "unclear_line"]
            found.supported = True

    def _has_rival(self, line: Line, token: Token, homes: list[Line]) -> bool:
        """As the 3 and the 3,800 of "3 tanks, 3,800 litre" have. Price breaks are no rivals."""
        alike = (other for other in homes if other.sentence is line.sentence and self.items.is_wanted(other))
        return token.form != "break" and any(_differs(other, token) for other in alike)

    def _is_another_row(self, token: Token, wanted: list[Line], homes: list[Line]) -> bool:
        if any(line in homes for line in wanted):
            return False
        if not wanted[0].named:
            return bool(homes) and all(self.items.is_wanted(line) and _differs(line, token) for line in homes)
        return any(line.row or (self.items.is_wanted(line) and _differs(line, token)) for line in homes)

    def _doubt_of_unread(self, token: Token, homes: list[Line], role: str) -> str | None:
        """Of a number that the scanner does not take for any line's quantity."""
        around = self.items.at(token.span)
        if Zone.QUOTED in self.scan.zones(token.span):
            return "quoted_history"
        if any(map(self.items.is_wanted, homes)) and all(_differs(line, token) for line in homes):
            return "conflict"
        if role == "restated" and token.strength and around and not homes:
            return "other_role"
        if any(line.row and line.quantity and self.items.is_wanted(line) for line in around):
            return "other_role"
        spot = Spot.of(self.scan.sentence_at(token.span), token)
        if token.measure == "bulk" and spot.before.kind is Kind.NUMBER and is_content(spot.after):
            return "dimension"  # "Two 3 litre cleaners"
        bare_number = token.kind is Kind.NUMBER and not token.measure and token.form != "spelled"
        return "unlabelled" if bare_number and not token.strength and not any(line.row for line in around) else None

    def value(self, name: str, line: Line | None, found: Finding, span: Span) -> None:
        """`line` is where the item's quantity stands, once that is known."""
        if line and line.values.get(name) == span:
            found.supported = True
            return
        if name in _MONEY:
            found.supported = line is not None and name in line.values and line.values[name].overlaps(span)
            doubts = [None if found.supported else self._doubt_of_money(name, line, found.token, span)]
        else:
            around = self.items.at(span)
            found.supported = holds(line, span) if line else any(map(self.items.is_wanted, around))
            doubts = [None if line and found.supported else self._doubt_of_place(line, around, span)]
            doubts.append(self._doubt_of_kind(name, line, found, span))
        found.doubts += filter(None, doubts)

    def _doubt_of_money(self, name: str, line: Line | None, token: Token | None, span: Span) -> str | None:
        stated = line.values.get(name) if line else None
        if stated and token and any(each.values == token.values for each in self.scan.tokens(stated)):
            return None
        if token and token.role in ("past", "rival", "total"):
            return token.role
        is_target = name == "target_price"
        if any(other.row or not is_target for other in self.items.at(span)):
            if line is None or not line.region.overlaps(span):
                return "other_row"
            return "other_role" if stated or is_target or any(map(span.overlaps, line.values.values())) else None
        if is_target:
            return self._doubt_of_target(line, token)
        summed = any(fact.name in ("total", "subtotal", "surcharge") for fact in self.view.facts.at(span))
        return "other_role" if summed else None

    def _doubt_of_target(self, line: Line | None, token: Token | None) -> str | None:
        if token is None or token.role != "target":
            return "unlabelled"
        meant = self.items.targets.get(token, [])
        if line is None or not (meant or "target_price" in line.values):
            return None
        same_thing = any(all(other.values.get(name) == line.values.get(name) for name in _IDENTITY) for other in meant)
        return None if same_thing and not line.shared else "other_row"

    def _doubt_of_place(self, line: Line | None, around: list[Line], span: Span) -> str | None:
        """Of words that stand outside the item's own line."""
        if around and all(other.role for other in around):
            return _reason(around[0].role)
        counted = any(other.named and other.quantity and other.quantity.role != "old" for other in around)
        if not (line and line.named and counted and any(map(self.items.is_wanted, around))):
            return None
        own_words = " ".join(map(self.scan.folded, (line.region, *line.values.values())))
        return None if bare(self.scan.folded(span)) in bare(own_words) else "other_row"

    def _doubt_of_kind(self, name: str, line: Line | None, found: Finding, span: Span) -> str | None:
        """Whether the words can be a colour or a code at all."""
        tokens = [] if name == "product" else self.scan.tokens(span)
        if not tokens:
            return None
        sentence, kind = self.scan.sentence_at(span), self.view.schema.items[name].type
        if is_old(sentence, sentence.index_at(tokens[0].start)):
            return "superseded"
        if kind == "colors":
            labelled = len(tokens) > 1 and any("colors" in hit.tags for hit in sentence.labels)
            placed = line is not None and holds(line, span) and line.values.get("product") != span
            return None if labelled or placed or any("color" in token.tags for token in tokens) else "unlabelled"
        return self._doubt_of_code(line, found, span, tokens) if kind == "identifier" else None

    def _doubt_of_code(self, line: Line | None, found: Finding, span: Span, tokens: list[Token]) -> str | None:
        labelled = any(fact.family == "identifier" and fact.strength > CUE for fact in self.view.facts.at(span))
        if (labelled and not self.items.at(span)) or (line and line.quantity in tokens):
            return "other_role"
        code = line.values.get("part_number") if line else None
        if line is None or code is None or bare(self.scan.folded(code)) in found.key:
            return None
        if not found.supported or not any(is_part_code(token, self.scan.style) for token in tokens):
            return "other_role"
        return "conflict" if line.row and not code.overlaps(span) else None


def _differs(line: Line, token: Token) -> bool:
    return line.quantity is not None and line.quantity.values != token.values
