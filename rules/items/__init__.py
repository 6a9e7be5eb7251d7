"""The lines that a mail asks for or bills, and the numbers in it that are something else."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from config.schema import Schema
from rules.document import Span, Zone
from rules.facts import Facts
from rules.facts.fact import CUE, LABEL, OTHER
from rules.items import prices, prose, revisions
from rules.items.line import Change, Concern, Line
from rules.items.links import Links
from rules.items.quantities import SURE, weigh
from rules.items.rows import read_rows
from rules.mentions.lexicon import plain
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content

__all__ = ["Change", "Concern", "Items", "Line"]


class Items:
    """`lines` are what the sender wants now. `counts` are all numbers outside tables that could be quantities."""

    def __init__(self, scan: Scan, schema: Schema, facts: Facts) -> None:
        self.scan = scan
        self.changes: list[Change] = []
        self.concerns: list[Concern] = []
        self.targets: dict[Token, list[Line]] = {}
        self.counts = [(sentence, token) for sentence in scan.sentences for token in self._weigh(sentence, facts)]
        found: list[Line] = []
        for grid in scan.grids:
            rows, changes = read_rows(scan, grid, set(schema.items))
            found += rows
            self.changes += [change for change in changes if Zone.QUOTED not in scan.zones(change.span)]
        if "amount" in schema.items:
            found += [] if found else filter(None, map(prices.billed_line, scan.current))
            self.lines = [line for line in found if not line.role and Zone.QUOTED not in scan.zones(line.region)]
        else:
            found += prose.read_lines(scan.sentences)
            if not any(line.quantity for line in found) and any("request" in sentence.role_tags for sentence in scan.current):
                found += prose.guess_lines(scan.current)
            self.lines = self._requested(found)
            self._add_shared_values()
        self.found = list(dict.fromkeys([*found, *self.lines]))
        self._wanted = set(self.lines)
        self._regions: dict[str, list[Line]] = defaultdict(list)
        for line in sorted(self.found, key=lambda line: line.region.start):
            self._regions[line.region.part].append(line)
        self._by_count: dict[Token, list[Line]] = defaultdict(list)
        for line in self.found:
            if line.quantity:
                self._by_count[line.quantity].append(line)

    def at(self, span: Span) -> list[Line]:
        """The lines whose words hold a span."""
        lines = self._regions.get(span.part, [])
        index = bisect_right(lines, span.start, key=lambda line: line.region.start)
        return [line for line in lines[max(index - 12, 0) : index] if line.region.overlaps(span)]

    def is_wanted(self, line: Line) -> bool:
        return line in self._wanted

    def names_kept(self, line: Line) -> bool:
        """Whether a line that was set aside speaks of the same thing as one that was kept."""
        return bool(self._links.alike(line))

    def speaks_of(self, tokens: list[Token]) -> bool:
        return bool(self._links.about(tokens))

    @cached_property
    def _links(self) -> Links:
        return Links(self.scan, self.lines)

    def counted_by(self, token: Token) -> list[Line]:
        return self._by_count.get(token, [])

    @staticmethod
    def _weigh(sentence: Sentence, facts: Facts) -> list[Token]:
        tokens = sentence.tokens
        for index, token in enumerate(tokens):
            if token.kind is Kind.NUMBER and token.measure in ("", "spec"):
                for fact in facts.at(token.span):
                    coded = fact.family == "identifier" and fact.strength == LABEL and not is_content(at(tokens, index + 1))
                    named = fact.family in ("place", "terms", "company") and fact.strength >= (LABEL if fact.name == OTHER else CUE)
                    if (coded and (sentence.listed or len(token.text) > 3)) or named:
                        token.role = "reference"
        return weigh(sentence)

    def _requested(self, found: list[Line]) -> list[Line]:
        scan = self.scan
        order = {name: index for index, name in enumerate(scan.sources)}
        found.sort(key=lambda line: (order[line.region.part], line.region.start))
        quoted = [line for line in found if Zone.QUOTED in scan.zones(line.region) and not line.role and line.quantity]
        current = [line for line in found if Zone.QUOTED not in scan.zones(line.region)]
        titles = [line for line in current if scan.sources[line.region.part].part.format == "subject"]
        lines = [line for line in current if line not in titles] if any(line.quantity and line not in titles for line in current) else current
        self.concerns += [Concern("line_cancelled", line.region) for line in lines if line.role == "cancelled"]
        history = self._senders_own(quoted)
        lines = self._complete([line for line in lines if not line.role], history)
        had_history = list(history)
        changes, concerns = revisions.apply_changes(scan, lines, history or ([] if any(line.named for line in lines) else [line for line in quoted if line.named]))
        self.changes += changes
        self.concerns += concerns
        lines = self._merge_parts([line for line in lines if not line.role])
        fresh = [line for line in lines if line not in had_history and not any(change.new is line.quantity for change in self.changes)]
        self.changes += revisions.compare(scan, fresh, [line for line in had_history if line not in lines] or quoted if any(line.named for line in fresh) or had_history else [])
        self._name_orphans(lines, had_history)
        lines = self._without_asides(lines)
        links = Links(scan, lines)
        left = [line for line in history if not line.role and not links.alike(line)]
        separate = any("separate" in sentence.role_tags for sentence in scan.current)
        if left and not separate and not (lines and all(not line.named for line in lines)):
            self.concerns.append(Concern("follow_up", left[0].region))
            if not lines or any("add" in sentence.role_tags or "unchanged" in sentence.role_tags for sentence in scan.current) or self.changes:
                lines = left + lines
        return lines

    def _without_asides(self, lines: list[Line]) -> list[Line]:
        """Beside a list or a plain request, a count in other prose is an item only if its sentence adds one."""
        listed = [line for line in lines if line.row or (line.sentence.listed and not line.sentence.role_tags & {"add", "asking"})]
        changed = {change.new for change in self.changes}
        first = next((line.sentence for line in lines if line.named), None)
        kept = []
        for line in lines:
            count, tags = line.quantity, line.sentence.role_tags
            if count and not (line.row or line.sentence.listed or line.shared or count in changed or "part_number" in line.values):
                if listed and count.value == len(listed):
                    count.role = "total"  # "Please quote these three parts:"
                    continue
                if "add" not in tags and not line.doubts and (listed or (line.sentence is not first and (count.strength < SURE or "asking" not in tags))):
                    if "asking" not in tags:
                        continue
                    line.doubts += ["unclear_line"] if listed or count.form == "spelled" else []
            kept.append(line)
        return kept

    def _senders_own(self, quoted: list[Line]) -> list[Line]:
        """The lines of the latest quoted mail that lists any, unless that mail is plainly not the sender's."""
        author = self.scan.document.author

        def by_sender(line: Line) -> bool:
            header = self.scan.header_of(self.scan.before(line.region) or line.sentence)
            header = next((each for each in header.split("\n") if each.strip("-_ ") and "--" not in each), "")
            names = [name for name in (author.domain, *plain(author.name).replace(",", " ").split()) if len(name) > 1]
            return not header or not names or any(name in header for name in names)

        own = [line for line in quoted if line.named and by_sender(line)]
        voices = [(self.scan.before(line.region) or line.sentence).voice for line in own]
        return [line for line, voice in zip(own, voices, strict=True) if voice == voices[0]]

    def _complete(self, lines: list[Line], history: list[Line]) -> list[Line]:
        """Pairs quantities that name nothing with things that have no quantity, as in breaks stated once for all."""
        orphans = [line for line in lines if line.quantity and not line.named and not line.row and not line.sentence.role_tags & {"change", "old", "instead"}]
        bare = [line for line in lines if not line.quantity]
        whole = [line for line in lines if line.quantity and line.named]
        listed = [line for line in bare if line.row or "part_number" in line.values or not line.sentence.bullet] or ([] if whole else bare)
        if orphans and listed and not whole:
            clear = len(listed) == 1 or len(orphans) > 1 and all(line.shared for line in orphans) or any(
                "breaks" in line.sentence.role_tags or any(token.text in ("each", "je", "jeweils") or token.unit == "piece" and token.text == "each" for token in line.sentence.tokens) for line in orphans
            )  # fmt: skip
            doubts = [] if clear else ["unclear_line"]
            return [replace(thing, quantity=count.quantity, doubts=doubts, shared=True) for thing in listed for count in orphans]
        blocks = {(line.region.part, line.sentence.block) for line in whole if line.sentence.bullet}
        links = Links(self.scan, whole)

        def is_item(line: Line) -> bool:
            """A line with no quantity is an item where it has a code of its own, or stands among items."""
            tokens = line.sentence.tokens
            if any(other.row and other.region.part == line.region.part for other in whole[:1]) or (whole and len(tokens) > 14 and line.sentence.text.endswith(".")):
                return False
            if "part_number" in line.values and not history and not links.alike(line):
                return line.sentence.bullet or not whole or "product" in line.values
            states_terms = line.sentence.cues or line.sentence.labels or any("prose" in token.tags for token in tokens)
            counted = any(token.kind is Kind.NUMBER and token.role != "position" for token in tokens[:3])
            return (line.region.part, line.sentence.block) in blocks and (counted or not states_terms)

        return [line for line in lines if line.quantity or line.row or is_item(line)]

    def _name_orphans(self, lines: list[Line], history: list[Line]) -> None:
        """Finds what a quantity that names nothing is for: the one thing that the mail speaks of."""
        self._forget_stray_names(lines)
        orphans = [line for line in lines if line.quantity and not line.named]
        named = [line for line in lines if line.named and line.quantity]
        for line in orphans if named else ():
            assert line.quantity
            restated = any(other.quantity and other.quantity.values == line.quantity.values for other in named)
            total = line.quantity.value == sum(other.quantity.value or 0 for other in named if other.quantity)
            above = [other for other in named if other.region.part == line.region.part and other.region.start < line.region.start]
            if (restated or total) and not any(change.new is line.quantity for change in self.changes):
                line.quantity.role = "restated" if restated else "total"
                lines.remove(line)
            elif above and (line.shared or len(named) == 1 and line.sentence.listed):
                line.values = dict(above[-1].values)
                line.doubts += [] if line.shared else ["unclear_line"]
        if named or not orphans:
            return
        first = orphans[0].region
        sentences = [each for each in self.scan.current if Zone.SIGNATURE not in each.zones and not any(token.role in ("past", "rival") for token in each.tokens)]
        subjects = [(each, values) for each in sentences if (values := prose.subject_of(each))]
        if len(history) == 1 and not any("part_number" in values for _, values in subjects):
            subjects = [(history[0].sentence, history[0].values)]
        for line in orphans:
            before = [(each, values) for each, values in subjects if each.source.part.id == line.region.part and each.start <= line.region.start]
            coded = [pair for pair in before if "part_number" in pair[1]] or [pair for pair in subjects if "part_number" in pair[1]]
            choices = coded or before or subjects
            if choices:
                sentence, values = choices[-1]
                line.values = {**values, **line.values}
                codes = {self.scan.folded(found["part_number"]) for _, found in coded}
                near = sentence.source.part.id == first.part and line.sentence.block - sentence.block <= 1
                if len(codes) > 1 and not near or (not coded and not near) or (len(orphans) > 1 and not line.shared and not line.sentence.listed):
                    line.doubts.append("unclear_line")

    def _forget_stray_names(self, lines: list[Line]) -> None:
        """Price breaks in prose are for the coded article that the mail has named, whatever words follow them."""
        if lines and all(line.shared and line.sentence is lines[0].sentence and not line.row and "part_number" not in line.values for line in lines):
            spoken = [each for each in self.scan.current if each.source is lines[0].sentence.source and each.start < lines[0].sentence.start]
            if any("part_number" in prose.subject_of(each) and not each.role_tags & {"past", "rival"} for each in spoken[-6:]):
                for line in lines:
                    line.values.pop("product", None)

    def _merge_parts(self, lines: list[Line]) -> list[Line]:
        """Body and attachment may list the same lines. Where their quantities differ, the body is the later word."""
        sources: dict[tuple[str, bool], list[Line]] = defaultdict(list)
        for line in lines:
            sources[line.region.part, line.row].append(line)
        if len(sources) < 2:
            return self._repeats(lines)
        ranked = sorted(sources.values(), key=lambda group: (-group[0].row, -len(group)))
        kept = ranked[0]
        for group in ranked[1:]:
            links = Links(self.scan, list(kept))
            files = {self.scan.sources[line.region.part].part.file for line in (kept[0], group[0])}
            for line in group:
                alike = links.twins(line) if line.row else links.alike(line)
                if not alike and not line.sentence.listed and not line.row and "part_number" not in line.values and "add" not in line.sentence.role_tags:
                    alike = links.about(line.sentence.tokens)
                    alike = alike if len(alike) == 1 else []
                if (len(files) == 1 and (line.row or None not in files)) or not alike:
                    repeats = line.quantity and not line.row and any(other.quantity and other.quantity.values == line.quantity.values for other in links.lines[:500])
                    if not line.row and line.named and "add" not in line.sentence.role_tags and (alike or ((repeats or not line.sentence.listed) and "part_number" not in line.values)):
                        line.doubts.append("unclear_line")
                    elif not line.row and None not in files and not (line.quantity and line.quantity.strength == SURE):
                        line.doubts.append("unclear_line")  # Beside the file's item table, this is probably another table.
                    kept.append(line)
                elif line.quantity and (not alike[0].quantity or all(other.quantity and other.quantity.values != line.quantity.values for other in alike)):
                    old, alike[0].quantity = alike[0].quantity, line.quantity
                    if old:
                        old.role = "old"
                        self.changes.append(Change(line.quantity, old, self.scan.quote(line.quantity.span)))
                elif line.quantity:
                    line.quantity.role = "restated"
        order = {line: index for index, line in enumerate(lines)}
        return sorted(kept, key=lambda line: (not line.row, order[line]))

    def _repeats(self, lines: list[Line]) -> list[Line]:
        """The same thing asked for again in a later sentence is a repeat or a revision, unlike in a list."""
        kept: list[Line] = []
        for line in lines:
            prosaic = line.quantity and not (line.row or line.shared or line.sentence.listed)
            links = Links(self.scan, [other for other in kept if other.sentence is not line.sentence and other.quantity] if prosaic else [])
            twins = links.twins(line) or [other for other in links.alike(line) if len(links.name(line)) < 14 and "add" not in line.sentence.role_tags]
            if twins and line.quantity and twins[0].quantity:
                if any(other.quantity and other.quantity.values == line.quantity.values for other in twins):
                    line.quantity.role = "restated"
                    continue
                if not any(change.new is line.quantity for change in self.changes):
                    self.changes.append(Change(line.quantity, twins[0].quantity, line.sentence.span))
                line.doubts.append("unclear_line")
                twins[0].doubts.append("superseded")
            kept.append(line)
        return kept

    def _add_shared_values(self) -> None:
        """Targets and colours that stand in sentences of their own."""
        links = Links(self.scan, self.lines)
        things = {(links.code(line), links.name(line)) for line in self.lines}
        for sentence in self.scan.sentences:
            targets = prices.weigh_prices(sentence) if any(token.kind in (Kind.AMOUNT, Kind.NUMBER) for token in sentence.tokens) else []
            if Zone.QUOTED in sentence.zones:
                continue
            for price in targets:
                self.targets[price] = prices.lines_for(links, sentence, price)
                for line in self.targets[price]:
                    line.values.setdefault("target_price", price.span)
            if len(things) == 1 and (color := prose.color_of(sentence)):
                for line in self.lines:
                    line.values.setdefault("colors", color)
        for line in self.lines:
            count = line.quantity
            if count and not line.row and count.strength <= SURE:
                sentence = self.scan.sentence_at(count.span)
                if any("unsure" in hit.tags and abs(sentence.clause_of(hit) - count.clause) <= 1 for hit in sentence.roles) and not line.shared:
                    line.doubts.append("unsure")
