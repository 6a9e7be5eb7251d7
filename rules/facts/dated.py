"""What each date in a mail is the date of."""

from collections.abc import Iterator
from itertools import dropwhile, islice, pairwise

from config.schema import Schema
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, OTHER, Fact, concept, is_old
from rules.facts.names import is_name
from rules.mentions import dates
from rules.mentions.phrases import Hit
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, any_tagged, at, is_content
from rules.text import IS_HAN

AHEAD = ("respond_by", "delivery_date")  # These cannot lie before the mail.
_CLOSE = 3  # Tokens from a cue to its date.
_LONG_WORD = 6  # Letters. "Latest" restates a deadline, where "by" opens a new one.
_MOST_ROW_DATES = 20  # Different dates in a column are only hints, so a sample of them is enough.

Meaning = tuple[str, int]  # A field, and how firmly.


def day_key(token: Token) -> str:
    return "/".join(day.isoformat() for day in token.days)


def _is_due(tokens: list[Token], first: int, last: int) -> bool:
    return any("deadline" in at(tokens, index).tags for index in (first - 2, first - 1, last + 1))


def _counts(tokens: list[Token]) -> bool:
    """Whether goods are counted in these words."""
    for index, token in enumerate(tokens):
        is_count = token.kind is Kind.NUMBER and token.measure not in ("period", "spec")
        if is_count and (len(token.text) > 2 or token.measure or is_content(at(tokens, index + 1))):
            return True
    return False


def _restates(token: Token) -> bool:
    return "or" in token.tags or ("deadline" in token.tags and len(token.text) >= _LONG_WORD)


class _Cues:
    """The cues around one date. Those in `used` have been taken by the dates before it."""

    def __init__(self, sentence: Sentence, first: int, last: int, schema: Schema, used: set[Hit]) -> None:
        self.sentence, self.first, self.last, self.used = sentence, first, last, used
        self.names = {hit: name for hit in sentence.cues if (name := self._field(hit, schema))}
        tokens = sentence.tokens
        self.floor = next((each.end for each in reversed(tokens[:first]) if each.kind is Kind.DATE), 0)
        ceiling = next((each.start for each in tokens[last + 1 :] if each.kind is Kind.DATE), sentence.end)
        if ceiling < sentence.end:  # In "goods by 5 May and prices by 9 April", each date has its own cue.
            ceiling = next(
                (each.start for each in tokens[last + 1 :] if "and" in each.tags and each.end < ceiling), ceiling
            )
        self.earlier = [hit for hit in reversed(self.names) if hit.start < tokens[first].start]
        self.later = self._in_clause([hit for hit in self.names if tokens[last].end <= hit.start < ceiling], last)
        self.near = self._in_clause([hit for hit in self.earlier if hit.start >= self.floor and hit not in used], first)

    @staticmethod
    def _field(hit: Hit, schema: Schema) -> str | None:
        wanted = "wanted" in hit.tags and "delivery_date" in schema.fields
        return concept(hit.tags, schema, "date") or ("delivery_date" if wanted else None)

    def _in_clause(self, hits: list[Hit], index: int) -> list[Hit]:
        return [hit for hit in hits if self.sentence.clause_of(hit) == self.sentence.tokens[index].clause]

    def _choose(self) -> Hit | None:
        han = IS_HAN.search(self.sentence.text)
        # In "quote needed by Friday" it is the quote that is needed, so a mere "needed" comes last.
        near = sorted(self.near, key=lambda hit: (self.names[hit] != OTHER, "wanted" in hit.tags))
        if han and at(self.sentence.tokens, self.first - 1).text == ":":
            near.reverse()  # A Chinese label names its subject first.
        later_first = han or all("wanted" in hit.tags for hit in near)
        choices = [*self.later, *near] if later_first else [*near, *self.later]
        return next(iter(choices or self.earlier), None)

    def meaning(self) -> Meaning | None:
        chosen = self._choose()
        if not chosen:
            return None
        name = self.names[chosen]
        if name == "due_date" and any(self.names[hit] == OTHER for hit in self.later):
            return OTHER, CUE  # "Pay by 5 May for a discount."
        if chosen in self.used and name in AHEAD:
            since_last = self.sentence.within(self.floor, self.sentence.tokens[self.first].start)
            if not any(map(_restates, since_last)):
                return None  # "Prices by the 5th, on our dock by the 20th": the cue belongs to the first date.
        self.used.add(chosen)
        return name, self._strength(chosen, name)

    def _strength(self, cue: Hit, name: str) -> int:
        between = self.sentence.between(cue, self.first)
        # "Quote 200 bolts for 5 March" may mean either the quote or the bolts.
        if name == "respond_by" and (_counts(between) or self._turns_to_goods(between)):
            return HINT
        if name in AHEAD:
            if self.sentence.clause_of(cue) != self.sentence.tokens[self.first].clause and self._has_own_subject():
                return HINT
            if "wanted" in cue.tags and not _counts(between) and any(map(self._is_common_noun, between)):
                return HINT  # What is needed may be the price.
            if _is_due(self.sentence.tokens, self.first, self.last):
                return LOOSE_LABEL
            if self._is_only_mentioned(cue):
                return HINT
            if cue in self.near and len(between) < _CLOSE:
                return LOOSE_LABEL
            if cue not in self.near and len(between) > 1 and self._has_own_subject():
                return HINT
        return LOOSE_LABEL if self._is_label(cue, name) or (name == "eta" and self._is_at_port(cue)) else CUE

    def _turns_to_goods(self, between: list[Token]) -> bool:
        """In "Quote this and get it to Gallup by 5 May", a place after the "and" shows that the goods are due."""
        rest = dropwhile(lambda token: "and" not in token.tags, between)
        return any(word.tags & {"to", "at"} and is_name(self.sentence, name) for word, name in pairwise(rest))

    def _is_common_noun(self, token: Token) -> bool:
        unknown = token.kind is Kind.WORD and token.tags <= {"link", "reference"} and len(token.text) > 3
        return unknown and self.sentence.written(token).islower()

    def _is_only_mentioned(self, cue: Hit) -> bool:
        """With no "by", as in "The board meets on 11 May and wants a quote" or "Our fitter arrives on 5 July"."""
        sentence, tokens = self.sentence, self.sentence.tokens
        if sentence.listed or IS_HAN.search(sentence.text):
            return False
        if cue in self.later:
            return any_tagged(sentence.within(tokens[self.last].end, cue.start), "and")
        clause = [each for each in tokens[: self.first] if each.clause == sentence.clause_of(cue)]
        before = [each for each in clause if each.end <= cue.start and each.kind is Kind.WORD and not each.tags]
        cued = any(hit.start <= each.start < hit.end for each in before for hit in sentence.cues)
        return bool(before) and not cued and not any_tagged(clause[:1], "prose") and "wanted" in cue.tags

    def _has_own_subject(self) -> bool:
        """Whether the clause of the date speaks of something that a cue in another clause need not cover."""
        tokens = self.sentence.tokens
        clause = [each for each in tokens[: self.first] if each.clause == tokens[self.first].clause]
        return not self.sentence.listed and any("prose" in each.tags or is_content(each) for each in clause)

    def _is_label(self, cue: Hit, name: str) -> bool:
        covering = [hit for hit in self.sentence.labels if hit.start <= cue.start < hit.end]
        return cue in self.near and any(name in hit.tags and "other_date" not in hit.tags for hit in covering)

    def _is_at_port(self, cue: Hit) -> bool:
        at_door = cue.tags & {"delivery_date", "destination"}
        return not at_door and any(hit.tags & {"port_of_discharge", "vessel"} for hit in self.sentence.labels)


def _reaches(tokens: list[Token], index: int, first: int, last: int) -> bool:
    """Whether only link words, and then punctuation, stand between an announced token and a date."""
    while index < first and tokens[index].tags & {"link", "deadline", "article"}:
        index += 1
    while index < first and tokens[index].text in (",", "."):
        index += 1
    return first <= index <= last


def _subject(sentence: Sentence, label: Hit, name: str, schema: Schema) -> str | None:
    """In "Estimate needed by", the words before the label say what is needed."""
    if label is sentence.heading or name not in (*AHEAD, "due_date"):
        return None
    clause = sentence.clause_of(label)
    head = [token for token in sentence.within(sentence.start, label.start) if token.clause == clause]
    if not head or any(token.kind is Kind.DATE for token in head) or (name != "due_date" and _counts(head)):
        return None
    cued = {concept(cue.tags, schema, "date") for cue in sentence.cues if head[0].start <= cue.start < label.start}
    return None if name in cued else min(filter(None, cued), default=None)


def _trails_another_date(sentence: Sentence, label: Hit) -> bool:
    """As the first label does in "5 May departure, 9 May arrival"."""
    before = at(sentence.tokens, sentence.index_at(label.start) - 1)
    return before.kind is Kind.DATE and sentence.after(label).text == ","


def _by_label(sentence: Sentence, first: int, last: int, schema: Schema) -> Meaning | None:
    for label, index, plain in sentence.announcements:
        name = concept(label.tags, schema, "date") if _reaches(sentence.tokens, index, first, last) else None
        if not name or _trails_another_date(sentence, label):
            continue
        if sentence.after(label).text == "," and IS_HAN.match(sentence.holder(label).text):
            continue  # In "请报交期，5月8日前回复" the comma ends a sentence.
        if subject := _subject(sentence, label, name, schema):
            return subject, LOOSE_LABEL
        if name == OTHER and not plain and _Cues(sentence, first, last, schema, set()).meaning():
            continue
        if name == OTHER or "other_date" not in label.tags:
            return name, LABEL
        return name, LOOSE_LABEL if plain else CUE
    return None


def _is_under_other_cue(sentence: Sentence, first: int, schema: Schema) -> bool:
    """The first date of "Samples: needed by 5 May"."""
    if not sentence.cues:
        return False
    cue = sentence.cues[0]
    if cue.start != sentence.start or sentence.after(cue).text != ":" or concept(cue.tags, schema, "date") != OTHER:
        return False
    return not any(token.kind in (Kind.GAP, Kind.DATE) for token in sentence.tokens[:first])


def _is_under_other_place(sentence: Sentence, first: int, schema: Schema) -> bool:
    """The first date of "Transshipment: Busan, arrival 5 May"."""
    if not sentence.announcements or "eta" not in schema.fields:
        return False
    label, _, plain = sentence.announcements[0]
    if not plain or label.start != sentence.start or "other_place" not in label.tags:
        return False
    before = sentence.tokens[:first]
    kinds = [token.kind for token in before]
    return Kind.DATE not in kinds and kinds.count(Kind.GAP) < 2 and sum(token.text == ":" for token in before) < 2


def meaning(sentence: Sentence, first: int, last: int, schema: Schema, used: set[Hit]) -> Meaning | None:
    """The field that the words from token `first` to token `last` date, and how firmly."""
    if _is_under_other_cue(sentence, first, schema) or _is_under_other_place(sentence, first, schema):
        return OTHER, CUE
    if found := _by_label(sentence, first, last, schema):
        used.update(hit for hit in sentence.cues if hit.start < sentence.tokens[first].start)
        return found
    if sentence.cues and (found := _Cues(sentence, first, last, schema, used).meaning()):
        return found
    if sentence.heading and (name := concept(sentence.heading.tags, schema, "date")):
        return name, CUE
    return None


def _has_passed(sentence: Sentence, token: Token, *, due: bool) -> bool:
    today = sentence.source.style.today
    if not today or not token.days:
        return False
    return max(token.days) < today or (max(token.days) == today and not due and not token.form)


def _is_payment_period(sentence: Sentence, token: Token) -> bool:
    """As in "We pay within 30 days of delivery"."""
    if token.form != "relative":
        return False
    cues = (hit for hit in sentence.cues if hit.start < token.start and sentence.clause_of(hit) == token.clause)
    last = max(cues, key=lambda hit: hit.start, default=None)
    return last is not None and "payment_terms" in last.tags


def _is_own_deadline(tokens: list[Token], own: Token) -> bool:
    """In "Our bid goes in on 9 May, so I need yours by 5 May" the later date is the buyer's own."""
    due = (token for index, token in enumerate(tokens) if token.kind is Kind.DATE and _is_due(tokens, index, index))
    return any(day < later for token in due for day in token.days for later in own.days)


def _fact(sentence: Sentence, index: int, name: str, strength: int) -> Fact:
    token, due = sentence.tokens[index], _is_due(sentence.tokens, index, index)
    passed = strength < LABEL and _has_passed(sentence, token, due=due)
    if name in AHEAD and (
        passed or _is_payment_period(sentence, token) or sentence.has_role(token.clause, "rival", "past")
    ):
        name = OTHER
    if name == "respond_by" and strength < LABEL and not due and _is_own_deadline(sentence.tokens, token):
        strength = HINT
    if not token.days and strength > HINT and sentence.source.part.format == "subject" and name not in AHEAD:
        strength = HINT  # "Week 48 grapes loaded" names the shipment.
    arrives_later = name == "eta" and token.days != (sentence.source.style.today,)
    if token.form == "relative" and strength < LABEL and not due and not arrives_later:
        strength = HINT
    return Fact(name, "date", token.span, sentence, strength, day_key(token), is_old(sentence, index))


def _labelled_periods(sentence: Sentence, schema: Schema) -> set[int]:
    """The indexes of periods that stand for a date ("Delivery: 3 weeks"). A labelled 03/02 becomes a date."""
    periods = set()
    for label, index, plain in sentence.announcements:
        if concept(label.tags, schema, "date") not in (None, OTHER):
            token = at(sentence.tokens, index)
            if not dates.short(token, sentence.source.style) and plain and token.measure == "period":
                periods.add(index)
    return periods


def _mark_delayed(sentence: Sentence, facts: list[Fact]) -> None:
    """The first date of "ETA 5 May, delayed to 9 May" is old."""
    delays = [hit.start for hit in sentence.roles if "delay" in hit.tags]
    newest = {fact.name: fact.span.start for fact in facts if not fact.old}
    for fact in facts:
        if any(fact.span.start < delay < newest.get(fact.name, 0) for delay in delays):
            fact.old = True


def find(sentence: Sentence, schema: Schema) -> list[Fact]:
    periods = _labelled_periods(sentence, schema)
    facts: list[Fact] = []
    used: set[Hit] = set()
    for index, token in enumerate(sentence.tokens):
        if (token.kind is Kind.DATE or index in periods) and (found := meaning(sentence, index, index, schema, used)):
            facts.append(_fact(sentence, index, *found))
    if len(facts) > 1:
        _mark_delayed(sentence, facts)
    return facts


def in_columns(scan: Scan, schema: Schema) -> Iterator[Fact]:
    """A delivery date that every row of an item table shares."""
    if "delivery_date" not in schema.fields:
        return
    for grid in scan.grids:
        for column in grid.named("delivery_date"):
            cells = {text: row[column] for row in reversed(grid.rows) if (text := grid.text(row[column]))}
            strength = CUE if len(cells) == 1 else HINT
            for cell in islice(cells.values(), _MOST_ROW_DATES):
                sentence = scan.cell(grid.source, cell)
                for token in sentence.tokens:
                    if token.kind is Kind.DATE:
                        yield Fact("delivery_date", "date", token.span, sentence, strength, day_key(token))
