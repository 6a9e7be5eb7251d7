"""Finds where in a mail the values of its label stand."""

from agent.evaluation.labels import Expected, Label, Values
from config.schema import Schema
from rules.analysis import Analysis
from rules.document import Span, Zone

Placed = tuple[str, Span]  # A field, and a place of its value.

# What it costs, in characters, to take a place for a value of the line that stands at some other place.
_FAR, _PER_LINE, _TAKEN, _INSIDE_A_NAME, _LINE_NUMBER = 5000, 100, 150, 80, 90


def _joins(left: str, right: str) -> bool:
    pair = left + right
    return len(pair) == 2 and pair.isascii() and (pair.isalpha() or pair.isdigit())


class _Finder:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._document = analysis, analysis.document
        self._taken: set[Placed] = set()

    def _all(self, words: str) -> list[Span]:
        return [Span(part, *place) for part, text in self._analysis.haystacks.items() for place in text.find(words)]

    def _is_whole_and_new(self, span: Span) -> bool:
        part = self._document.part(span.part)
        cut = any(_joins(part.text[edge - 1 : edge], part.text[edge : edge + 1]) for edge in span[1:])
        return not cut and Zone.QUOTED not in part.zones_at(span.start)

    def anywhere(self, words: str) -> list[Span]:
        return list(filter(self._is_whole_and_new, self._all(words)))

    def in_quote(self, expected: Expected) -> list[Span]:
        places, quotes = self.anywhere(expected.value), self._all(expected.quote or "")
        return [span for span in places if any(map(span.overlaps, quotes))] or places

    def _cost(self, name: str, span: Span, line: dict[str, Span], anchor: Span) -> int:
        cost = _TAKEN * ((name, span) in self._taken) + _FAR * (span.part == "subject")
        if span.part != anchor.part:
            return cost + _FAR
        text, (first, last) = self._document.part(span.part).text, sorted((span.start, anchor.start))
        cost += last - first + _PER_LINE * text.count("\n", first, last)
        if name == "quantity":
            opens = not text[text.rfind("\n", 0, span.start) + 1 : span.start].strip(" |")
            cost += _LINE_NUMBER * (opens and text.startswith((".", ")", "\t", "、", " |"), span.end))
            cost += _INSIDE_A_NAME * any(map(span.overlaps, line.values()))
        return cost

    def line(self, item: Values) -> list[Placed]:
        """A quote from a table is often a bare "12", so the places are chosen that lie closest together."""
        wanted = sorted(item.items(), key=lambda pair: pair[0] == "quantity")
        places = {name: found for name, expected in wanted if expected and (found := self.in_quote(expected))}
        tries: list[tuple[int, list[Placed]]] = []
        for anchor in min(places.values(), key=len, default=[]):
            line: dict[str, Span] = {}
            total = 0
            for name, spans in places.items():
                cost, line[name] = min((self._cost(name, span, line, anchor), span) for span in spans)
                total += cost
            tries.append((total, list(line.items())))
        chosen = min(tries)[1] if tries else []
        self._taken.update(chosen)
        return chosen


def placed_values(analysis: Analysis, label: Label, schema: Schema) -> list[Placed]:
    """Where two overlap, as a colour and a name do, the one that counts comes first."""
    finder, found = _Finder(analysis), list[Placed]()
    for name, expected in label.fields.items():
        # A currency is part of its amount's token.
        if expected is None or name not in schema.fields or schema.fields[name].type == "currency":
            continue
        if isinstance(expected.normalized, list) or schema.fields[name].type == "containers":
            words = {
                *expected.value.split(","),
                *(expected.normalized if isinstance(expected.normalized, list) else ()),
            }
            spans = [span for each in words for span in finder.anywhere(each)]
        else:
            # The buyer's own town stands in the signature too.
            spans = finder.in_quote(expected) if name == "destination" else finder.anywhere(expected.value)
        found += [(name, span) for span in spans]
    for item in label.items or ():
        found += finder.line({name: expected for name, expected in item.items() if name in schema.items})
    return sorted(found, key=lambda each: (each[0] != "quantity", each[1].end - each[1].start, each))
