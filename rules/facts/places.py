"""Places, ships and carriers: names that a label, a preposition or an Incoterm introduces."""

import re
from collections.abc import Iterator

from config.schema import Schema
from rules.document import Span, Zone
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, OTHER, Fact, announced, concept, is_old, rest_of_field, trim
from rules.mentions.identifiers import bare
from rules.mentions.phrases import Hit
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, spanning
from rules.text import IS_HAN

MOST_LINES = 5  # Of an address.
_AT_ORIGIN = ("EXW", "FCA", "FAS", "FOB")  # These Incoterms name where the goods leave from.
_VOYAGE = re.compile(r"(?:v\.? ?)?(?=\w*\d\d)([a-z\d]{3,9})(?![\w./-]\w)")
_LEADS = frozenset({"article", "site", "at", "of", "to"})
_NEVER = frozenset({"deadline", "placeholder", "prose", "job", "honorific"})


def _is_name(sentence: Sentence, token: Token) -> bool:
    if token.kind is not Kind.WORD or token.tags & _NEVER or token.means("incoterms") or token.means("currencies"):
        return False
    if IS_HAN.match(token.text):
        return not token.tags & {"stop"}
    return sentence.written(token)[0].isupper() and not token.means("months") and not token.means("weekdays")


def _starts_other(sentence: Sentence, token: Token) -> bool:
    """Whether a label or cue for something else begins at this word."""
    if "site" in token.tags or token.tags & {"name_link", "at"}:
        return False
    hits = [hit for hit in (*sentence.labels, *sentence.cues) if hit.start <= token.start < hit.end]
    harmless = {"carrier", "other_place", "buyer_company", "container_no", "other_name", "payment_terms"}
    return any(hit.tags - harmless for hit in hits) and (len(token.text) > 1 or bool(IS_HAN.match(token.text)) or token.text == "v")


def proper_name(sentence: Sentence, index: int, *, address: bool = False) -> list[Token]:
    """The run of capitalised words from here. An address may have numbers, commas and words like "our yard at"."""
    tokens, first = sentence.tokens, index
    while address and index < first + 6 and not _is_name(sentence, token := at(tokens, index)):
        describes = token.kind is Kind.WORD and not token.tags and index > first and at(tokens, index + 1).tags & {"site", "at"}
        if not (token.tags & _LEADS or describes or (token.text == "," and index > first)):
            break
        index += 1
    run: list[Token] = []
    for place in range(index, min(index + 24, len(tokens))):
        token, after = tokens[place], at(tokens, place + 1)
        numbered = token.kind in (Kind.NUMBER, Kind.CODE) and token.measure in ("", "spec") and token.form != "spelled"
        if _is_name(sentence, token) and not (run and _starts_other(sentence, token)):
            run.append(token)
        elif address and numbered and (run or _is_name(sentence, after)) and not (run and run[-1].text == "," and after.kind is Kind.WORD and not _is_name(sentence, after)):
            run.append(token)
        elif run and (token.text in ("-", "'") or token.tags & {"name_link"} - {"and"} or (address and (token.text in (",", "(", ")", ".") or token.tags & {"site", "at"}))):
            if "and" in token.tags and address:
                break
            run.append(token)
        else:
            break
    run = trim(run, frozenset({"name_link", "at"}))
    texts = [token.text for token in run]
    if IS_HAN.search("".join(texts)) and "," in texts:
        run = run[: texts.index(",")]
    elif texts.count("(") > texts.count(")"):
        run = trim(run[: texts.index("(")])
    return run if any(_is_name(sentence, token) and not token.tags & {"site", "article", "filler"} for token in run) else []


def _labelled(sentence: Sentence, index: int, plain: bool, family: str) -> list[Token]:
    tokens = sentence.tokens
    if at(tokens, index).means("incoterms"):
        return []
    if not plain or family == "name":
        return proper_name(sentence, index, address=family == "place")
    value = rest_of_field(sentence, index)
    for place, token in enumerate(value):
        ends = token.kind in (Kind.DATE, Kind.NOISE) or token.measure == "period" or token.means("incoterms")
        after_comma = at(value, place - 1).text == "," and token.kind is Kind.WORD and not _is_name(sentence, token)
        if ends or after_comma or token.tags & {"deadline", "placeholder", "prose"}:
            value = trim(value[:place], frozenset({"link", "filler"}))
            break
    return value if any(_is_name(sentence, token) and not token.tags & {"filler"} for token in value) else []


def _voyage(sentence: Sentence, index: int) -> Span | None:
    while at(sentence.tokens, index).text in ("/", ",", "-", "(", "v", ".", "voy"):
        index += 1
    token = at(sentence.tokens, index)
    found = _VOYAGE.match(sentence.source.text, token.start, sentence.end) if token.kind in (Kind.CODE, Kind.NUMBER) else None
    return Span(token.part, *found.span(1)) if found else None


def _cued_places(sentence: Sentence, schema: Schema) -> Iterator[tuple[str, list[Token], int]]:
    """Places after "delivered to", "sails from", "ETA" and the like."""
    tokens = sentence.tokens
    shipping = "port_of_discharge" in schema.fields
    used: set[Hit] = set()
    for index, token in enumerate(tokens):
        if term := token.means("incoterms"):
            if run := proper_name(sentence, index + 1 + (at(tokens, index + 1).text in (":", "-", "(")), address=True):
                origin = term in _AT_ORIGIN
                yield (OTHER, run, CUE) if origin and not shipping else ("destination", run, CUE) if not shipping else ("port_of_loading" if origin else "port_of_discharge", run, HINT)
        elif token.tags & {"to", "at", "from", "purpose"} and (run := proper_name(sentence, index + 1, address=not shipping)):
            cues = [hit for hit in sentence.cues if hit.tags & {"destination", "eta", "etd", "other_date"}]
            before = [hit for hit in cues if hit.start < token.start and index - sentence.index_at(hit.start) < 12]
            after = [hit for hit in cues if hit.start > token.start and sentence.clause_of(hit) == run[-1].clause]
            # "Wird am 5. in Hamburg erwartet": the verb can follow.
            trails = after and after[0].start - run[-1].end < 3 and at(tokens, sentence.index_from(after[0].end)).kind is not Kind.DATE
            tags = after[0].tags if trails or (after and not before) else before[-1].tags if before else frozenset()
            if sentence.source.part.format == "subject" and "filler" in run[0].tags:
                continue
            stale = before and not trails and sentence.clause_of(before[-1]) != token.clause
            if not shipping:
                leaves = "from" in token.tags and not token.tags & {"to", "at"}
                needed = any(hit.tags & {"wanted", "delivery_date"} for hit in sentence.cues)
                owned = (token.tags & {"to", "purpose"} or needed) and any("site" in each.tags for each in tokens[index + 1 : sentence.index_from(run[-1].end) + 1])
                sent = token.tags & {"to", "at"} and ("destination" in tags or ("eta" in tags and "at" in token.tags)) or token.text == "into"
                if before and not trails and before[-1] in used and not owned:
                    sent = False
                if not leaves and (sent or owned):
                    used.update(before[-1:])
                    yield "destination", run, LOOSE_LABEL if sent and before else CUE
                elif token.tags & {"to", "at"}:
                    yield "destination", run, HINT
            elif index == 0 and sentence.listed and token.tags & {"to", "from"} and any(hit.tags & {"etd", "eta"} for hit in sentence.cues):
                yield "port_of_loading" if "from" in token.tags else "port_of_discharge", run, CUE
            elif not token.tags & {"to", "at", "from"}:
                yield "port_of_discharge", run, CUE if "etd" in tags else HINT
            elif "other_date" in tags:
                yield OTHER, run, CUE
            elif "from" in token.tags:
                yield "port_of_loading", run, CUE if tags & {"etd", "eta", "destination"} and not stale or token.text == "ex" else HINT
            else:
                name = "port_of_loading" if "etd" in tags and ("to" not in token.tags or ("at" in token.tags and before and token.start - before[-1].end < 3)) else "port_of_discharge"
                yield name, run, CUE if tags and "destination" not in tags and not stale else HINT
    for hit in sentence.cues:
        name = "destination" if not shipping else "port_of_loading" if "etd" in hit.tags else "port_of_discharge"
        if hit.tags & ({"etd", "eta"} - {"eta"} if shipping and "destination" in hit.tags else {"etd", "eta"} if shipping else {"destination"}):
            index = sentence.index_from(hit.end)
            run = proper_name(sentence, index + (at(tokens, index).text == "("), address=not shipping)
            if run and not _starts_other(sentence, run[0]) and "vessel" not in hit.tags:
                nouns = sentence.source.style.language in ("de", "zh") and not shipping
                yield name, run, HINT if nouns or IS_HAN.match(run[0].text) else CUE


def find(sentence: Sentence, schema: Schema) -> Iterator[Fact]:
    tokens, seen = sentence.tokens, set[int]()

    def fact(name: str, family: str, run: list[Token], strength: int) -> Iterator[Fact]:
        labels = run and len(run) < 3 and _starts_other(sentence, run[0]) and not IS_HAN.match(run[0].text)
        if run and not labels and run[0].start not in seen and (name == OTHER or name in schema.fields):
            seen.update(token.start for token in run if strength > HINT)
            past = any("past" in hit.tags and sentence.clause_of(hit) == run[0].clause for hit in sentence.roles) and strength < LABEL
            old = is_old(sentence, sentence.index_at(run[0].start))
            yield Fact(OTHER if past and family == "place" and "destination" in schema.fields else name, family, spanning(run), sentence, strength, old=old)
            if name == "vessel" and "voyage" in schema.fields and (span := _voyage(sentence, sentence.index_from(run[-1].end))):
                yield Fact("voyage", "identifier", span, sentence, strength, bare(sentence.source.text[span.start : span.end]), old)

    for hit, index, plain in announced(sentence):
        for family in ("place", "name"):
            name = concept(hit.tags, schema, family)
            loose = bool(hit.tags & {"addressee", "supplier", "delivery_date"}) or (name == "carrier" and "position" in at(tokens, sentence.index_at(hit.start)).tags)
            if name and (plain or not loose) and not (name == OTHER and not plain and "via" in sentence.source.text[hit.start : hit.end] and "carrier" in schema.fields):
                index += family == "name" and "ship" in at(tokens, index).tags
                if not plain and at(tokens, sentence.index_from(hit.end)).text in ("by", "for", "on", "of", "de"):
                    continue
                yield from fact(name, family, _labelled(sentence, index, plain, family), LABEL if plain else LOOSE_LABEL)
    if Zone.SIGNATURE in sentence.zones:
        return
    if "vessel" in schema.fields:
        for index, token in enumerate(tokens):
            if _is_name(sentence, token) and not _is_name(sentence, at(tokens, index - 1)) and (run := proper_name(sentence, index)):
                run = run[1:] if run[0].tags & {"article", "ship"} else run
                cues = [hit.tags for hit in sentence.cues if 0 <= token.start - hit.end < 6]
                after = sentence.index_from(run[-1].end) if run else 0
                voyage = any("voyage" in hit.tags and 0 <= hit.start - run[-1].end < 3 for hit in sentence.labels if run)
                numbered = re.fullmatch(r"(?:v\.?)?\w{2,6}[nsew]", sentence.source.text[at(tokens, after).start : at(tokens, after).end]) and at(tokens, after).kind in (Kind.CODE, Kind.NUMBER)
                shouted = len(run) > 1 and all(sentence.written(each).isupper() for each in run)
                if not run or _starts_other(sentence, run[0]):
                    continue
                if voyage or numbered or any("vessel" in tags for tags in cues):
                    yield from fact("vessel", "name", run, CUE if voyage or numbered or shouted else HINT)
                elif any("carrier" in tags for tags in cues) and run:
                    yield from fact("carrier", "name", run, CUE if any("carrier" in each.tags for each in run) else HINT)
    if "destination" in schema.fields or "port_of_discharge" in schema.fields:
        for name, run, strength in sorted(_cued_places(sentence, schema), key=lambda found: -found[2]):
            yield from fact(name, "place", run, strength)


def join_lines(facts: list[Fact], scan: Scan) -> Iterator[Fact]:
    """Makes one fact of an address that runs over the lines under its label."""
    last: dict[object, Fact] = {}
    for fact in facts:
        heading = fact.sentence.heading
        above = last.get((fact.span.part, heading)) if heading and fact.family == "place" and fact.strength == LABEL else None
        if above is None or fact.name not in ("destination", OTHER):
            last[fact.span.part, heading if fact.family == "place" else None] = fact
            yield fact
            continue
        between = scan.folded(Span(fact.span.part, above.span.end, fact.span.start))
        if "\t" not in between and between.count("\n") == 1:
            above.span, above.key = Span(fact.span.part, above.span.start, fact.span.end), f"{above.key} {fact.key}"
        else:
            # Beside another column, no one stretch of text holds the whole address.
            above.strength = fact.strength = HINT
            yield fact
