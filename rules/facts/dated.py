"""What each date in a mail is the date of."""

from collections.abc import Iterator
from itertools import islice

from config.schema import Schema
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, OTHER, Fact, announced, concept, is_old
from rules.mentions import dates
from rules.mentions.phrases import Hit
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content
from rules.text import IS_HAN

AHEAD = ("respond_by", "delivery_date")  # These cannot lie before the mail.


def day_key(token: Token) -> str:
    return "/".join(day.isoformat() for day in token.days)


def _by_label(sentence: Sentence, first: int, last: int, schema: Schema) -> tuple[str, int] | None:
    for hit, index, plain in announced(sentence):
        while index < first and at(sentence.tokens, index).tags & {"link", "deadline", "article"}:
            index += 1
        while index < first and at(sentence.tokens, index).text in (",", "."):
            index += 1
        if first <= index <= last and (name := concept(hit.tags, schema, "date")):
            # In "Estimate needed by", the words before the label say what is needed.
            head = [token for token in sentence.within(sentence.start, hit.start) if token.clause == sentence.clause_of(hit)] if hit is not sentence.heading else []
            cued = {concept(cue.tags, schema, "date") for cue in sentence.cues if head and head[0].start <= cue.start < hit.start}
            if name in (*AHEAD, "due_date") and (others := cued - {None, name}) and name not in cued and (name == "due_date" or not _counts(head)):
                return min(filter(None, others)), LOOSE_LABEL
            if name == OTHER and not plain and _by_cue(sentence, first, last, schema, set()):
                continue
            return name, LABEL if name == OTHER or "other_date" not in hit.tags else LOOSE_LABEL if plain else CUE
    return None


def _by_cue(sentence: Sentence, first: int, last: int, schema: Schema, used: set[Hit]) -> tuple[str, int] | None:
    tokens = sentence.tokens
    token, end = tokens[first], tokens[last].end
    floor = max((each.end for each in tokens[:first] if each.kind is Kind.DATE), default=0)
    ceiling = min((each.start for each in tokens[last + 1 :] if each.kind is Kind.DATE), default=sentence.end)

    def meant(hit: Hit) -> str | None:
        wanted = "wanted" in hit.tags and "delivery_date" in schema.fields
        return concept(hit.tags, schema, "date") or ("delivery_date" if wanted else None)

    cues = [hit for hit in sentence.cues if meant(hit)]
    earlier = [hit for hit in reversed(cues) if hit.start < token.start]
    near = [hit for hit in earlier if hit.start >= floor and hit not in used and sentence.clause_of(hit) == token.clause]
    later = [hit for hit in cues if end <= hit.start < ceiling and sentence.clause_of(hit) == tokens[last].clause]
    near.sort(key=lambda hit: (meant(hit) != OTHER, "wanted" in hit.tags and not _counts_after(sentence, near, hit, first)))
    if at(tokens, first - 1).text == ":" and IS_HAN.search(sentence.text):
        near.reverse()  # A Chinese label names its subject first.
    weak = all("wanted" in hit.tags for hit in near)
    choices = [*later, *near, *earlier] if IS_HAN.search(sentence.text) or weak else [*near, *later, *earlier]
    if not choices:
        return None
    if meant(choices[0]) == "due_date" and any(meant(hit) == OTHER for hit in later):
        return OTHER, CUE  # "Pay by 5 May for a discount."
    chosen = choices[0]
    if chosen in used and meant(chosen) in AHEAD and not any(each.tags & {"or", "deadline"} and each.text != "by" and len(each.text) > 5 or "or" in each.tags for each in sentence.within(floor, token.start)):
        return None  # "Prices by the 5th, on our dock by the 20th": the cue belongs to the first date.
    used.add(chosen)
    name = meant(chosen) or OTHER
    # "Quote 200 bolts for 5 March" may mean either the quote or the bolts.
    if name == "respond_by" and chosen.start < token.start and _counts(tokens[sentence.index_from(chosen.end) : first]):
        return name, HINT
    labelled = chosen in near and any(hit.start <= chosen.start < hit.end and name in hit.tags and "other_date" not in hit.tags for hit in sentence.labels)
    due = any("deadline" in at(tokens, i).tags for i in (first - 2, first - 1, last + 1))
    if name in AHEAD and chosen not in near and chosen not in later and not due and not sentence.listed and first - sentence.index_from(chosen.end) > 1 and any("prose" in each.tags or is_content(each) for each in tokens[:first] if each.clause == token.clause):
        return name, HINT
    close = name in AHEAD and (due or (chosen in near and first - sentence.index_from(chosen.end) < 3))
    at_port = name == "eta" and not chosen.tags & {"delivery_date", "destination"} and any(hit.tags & {"port_of_discharge", "vessel"} for hit in sentence.labels)
    return name, LOOSE_LABEL if labelled or close or at_port else CUE


def _counts(tokens: list[Token]) -> bool:
    return any(token.kind is Kind.NUMBER and token.measure not in ("period", "spec") and (len(token.text) > 2 or token.measure or is_content(at(tokens, i + 1))) for i, token in enumerate(tokens))


def _counts_after(sentence: Sentence, cues: list[Hit], wanted: Hit, index: int) -> bool:
    """In "quote 200 bolts needed by Friday" it is the bolts that are needed; in "quote needed by Friday", the quote."""
    others = [hit.end for hit in cues if hit.start < wanted.start]
    return bool(others) and _counts(sentence.tokens[sentence.index_from(max(others)) : index])


def meaning(sentence: Sentence, first: int, last: int, schema: Schema, used: set[Hit]) -> tuple[str, int] | None:
    """The field that the words from token `first` to token `last` date, and how firmly."""
    for hit in sentence.cues[:1]:
        headed = hit.start == sentence.start and at(sentence.tokens, sentence.index_from(hit.end)).text == ":"
        if headed and concept(hit.tags, schema, "date") == OTHER and not any(token.kind in (Kind.GAP, Kind.DATE) for token in sentence.tokens[:first]):
            return OTHER, CUE  # "Transshipment: Busan, arrival 5 May."
    for hit, _, plain in islice(announced(sentence), 1):
        if plain and hit.start == sentence.start and "other_place" in hit.tags and "eta" in schema.fields and not any(token.kind is Kind.DATE for token in sentence.tokens[:first]) and sum(token.text == ":" for token in sentence.tokens[:first]) < 2 and sum(token.kind is Kind.GAP for token in sentence.tokens[:first]) < 2:
            return OTHER, CUE
    if found := _by_label(sentence, first, last, schema):
        used.update(hit for hit in sentence.cues if hit.start < sentence.tokens[first].start)
    found = found or _by_cue(sentence, first, last, schema, used)
    if not found and sentence.heading and (name := concept(sentence.heading.tags, schema, "date")):
        return name, CUE
    return found


def find(sentence: Sentence, schema: Schema) -> list[Fact]:
    tokens, today = sentence.tokens, sentence.source.style.today
    periods = set()
    for hit, index, plain in announced(sentence):
        if concept(hit.tags, schema, "date") not in (None, OTHER) and not dates.short(at(tokens, index), sentence.source.style):
            periods |= {index} if plain and at(tokens, index).measure == "period" else set()
    facts: list[Fact] = []
    used: set[Hit] = set()
    for index, token in enumerate(tokens):
        if token.kind is not Kind.DATE and index not in periods:
            continue
        due = any("deadline" in at(tokens, i).tags for i in (index - 2, index - 1, index + 1))
        found = meaning(sentence, index, index, schema, used)
        if not found:
            continue
        name, strength = found
        gone = today and token.days and (max(token.days) < today or (max(token.days) == today and not due and not token.form)) and strength < LABEL
        aside = any("rival" in hit.tags and sentence.clause_of(hit) == token.clause for hit in sentence.roles)
        if name in AHEAD and (gone or aside):
            name = OTHER
        if token.form == "relative" and strength < LABEL and not due and (name != "eta" or token.days == (today,)):
            strength = HINT
        facts.append(Fact(name, "date", token.span, sentence, strength, day_key(token), is_old(sentence, index)))
    for fact in facts:
        news = [hit.start for hit in sentence.roles if "delay" in hit.tags and hit.start > fact.span.start]
        fact.old |= any(news and other.name == fact.name and other.span.start > news[0] and not other.old for other in facts)
    return facts


def in_columns(scan: Scan, schema: Schema) -> Iterator[Fact]:
    """A delivery date that every row of an item table shares."""
    for grid in scan.grids if "delivery_date" in schema.fields else ():
        for column in grid.named("delivery_date"):
            cells = {grid.text(row[column]): row[column] for row in reversed(grid.rows) if grid.text(row[column])}
            for cell in list(cells.values())[:20]:
                sentence = scan.cell(grid.source, cell)
                for token in sentence.tokens:
                    if token.kind is Kind.DATE:
                        strength = CUE if len(cells) == 1 else HINT
                        yield Fact("delivery_date", "date", token.span, sentence, strength, day_key(token))
