"""Every quantity and every row must be used by an item or explained by a role. One left over holds the mail."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from rules.analysis import View
from rules.document import Span, Zone
from rules.items import Items
from rules.items.describe import code_in, name_in
from rules.items.links import Links
from rules.items.prose import subject_of
from rules.items.quantities import PERHAPS, PLACED, SURE
from rules.mentions.identifiers import bare, is_part_code
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content, spanning

_ASIDES = frozenset({"past", "rival", "cancelled", "stock", "sample"})


def _sets_the_scene(items: Items, sentence: Sentence, token: Token) -> bool:
    """ "We board 70 cats", told before a request that asks for other things and adds to nothing."""
    first = items.lines[0] if items.lines else None
    tokens, index = sentence.tokens, sentence.index_at(token.start)
    asked = any(hit.start < token.start and hit.tags & {"asking", "add", "change"} for hit in sentence.roles) or sentence.role_tags & {"add", "change"}
    if first is None or asked or sentence.bullet or (sentence.question and "asking" not in sentence.role_tags):
        return False
    before = (first.region.part != token.part or first.quantity is not None and token.end <= first.quantity.start) and token.strength == PERHAPS and not sentence.listed
    purpose = "purpose" in at(tokens, index - 1).tags and not token.measure
    noun = tokens[index + 1 :][:3]
    coded = any(each.kind is Kind.CODE for each in tokens if each.clause == token.clause)
    named = any(is_content(each) for each in noun[:2])
    return (before or purpose) and named and not coded and not items.speaks_of(noun) and "add" not in first.sentence.role_tags


def _is_loose(items: Items, sentence: Sentence, token: Token, used: set[Decimal], named: list[Span]) -> bool:
    part = sentence.source.part
    own = items.counted_by(token)
    if token.role or Zone.QUOTED in sentence.zones or any(line.role or items.is_wanted(line) for line in own):
        return False
    if used & set(token.values) and (part.format == "subject" or not any(line.named and not items.names_kept(line) for line in own)):
        return False
    if (token.form == "spelled" and (token.value or 0) < 3 or (token.value == 1 and not own)) and token.strength < SURE and "add" not in sentence.role_tags:
        return False
    if token.strength == PLACED and not sentence.listed and _sets_the_scene(items, sentence, token):
        return False
    if token.strength == SURE or (own and (part.format != "subject" or any(items.names_kept(line) for line in own))):
        return True
    if part.format == "subject":
        return items.speaks_of(sentence.tokens[sentence.index_at(token.start) + 1 :][:4]) and token.measure != "bulk" and not any(token.text in items.scan.folded(span) for line in items.lines[:20] for span in line.values.values())
    if Zone.SIGNATURE in sentence.zones or (part.file is not None and not sentence.bullet and any(line.row for line in items.lines[:1])):
        return False
    index = sentence.index_at(token.start)
    if sentence.listed and (lines := [line for line in items.at(token.span) if line.quantity]):
        # In "200 bolts, 300 nuts" the second number is no part of the first name.
        leads = lines[0].quantity is not None and all(lines[0].quantity.start <= span.start for span in lines[0].values.values())
        follows = at(sentence.tokens, index - 1).text in (",", "/", "+") and is_content(at(sentence.tokens, index + 1))
        own_cell = token.strength == PLACED and at(sentence.tokens, index - 1).kind is Kind.GAP
        return not token.measure and (own_cell or (leads and follows and (token.value or 0) >= 10))
    before, after = at(sentence.tokens, index - 1), at(sentence.tokens, index + 1)
    if not token.measure and not is_content(after) and is_content(before) and sentence.written(before)[0].isupper() and "change" not in sentence.role_tags:
        return False  # The number in a name: "Ward 4".
    if any(token.span.overlaps(span) for span in named):
        return token.strength == PLACED and not token.measure
    if _sets_the_scene(items, sentence, token):
        return False
    return not token.measure or token.strength == PLACED or bool(sentence.role_tags & {"add", "change"}) or token.unit == "t"


def _stray_codes(view: View, named: list[Span]) -> Iterator[Span]:
    """An article's code that no item has points at a line that was missed, whatever became of its quantity."""
    items, scan = view.items, view.scan
    assert items
    known = bare(" ".join(scan.folded(span) for span in named[:400]))
    for sentence in scan.current:
        attached = sentence.source.part.file is not None and any(line.row for line in items.lines[:1])
        if Zone.SIGNATURE in sentence.zones or sentence.source.part.format == "subject" or attached or sentence.role_tags & _ASIDES:
            continue
        if not (sentence.bullet or sentence.role_tags & {"request", "add"}):
            continue
        for token in sentence.tokens:
            if is_part_code(token, scan.style) and bare(token.text) not in known and code_in(sentence, [token]):
                explained = view.facts.at(token.span) and not any("part_number" in hit.tags for hit in sentence.labels)
                if not (explained or any(line.quantity or line.role for line in items.at(token.span)) or view.facts.states(bare(token.text))):
                    yield scan.quote(token.span)


def _uncounted(view: View, named: list[Span]) -> Iterator[Span]:
    """Something asked for with no number: "and a spare pump", "also a price for the seals"."""
    items, scan = view.items, view.scan
    assert items
    links = Links(scan, items.lines[:200])
    for sentence in scan.current:
        if "asking" not in sentence.role_tags or sentence.zones & {Zone.SIGNATURE} or sentence.source.part.id != "body":
            continue
        tokens, things = sentence.tokens, list[Span]()
        if items.at(sentence.span) or any(token.strength for token in tokens):
            joins = [i for i, token in enumerate(tokens) if "and_one" in token.tags]
            things = [spanning(name) for i in joins if (name := name_in(sentence, tokens[i + 1 :]))]
        elif "add" in sentence.role_tags and (product := subject_of(sentence).get("product")):
            things = [product]
        for thing in things:
            words = scan.tokens(thing)
            known = any(thing.overlaps(Span(thing.part, hit.start, hit.end)) for hit in (*sentence.cues, *sentence.labels))
            if not (known or any(thing.overlaps(span) for span in named[:200]) or any("paperwork" in token.tags for token in words) or links.about(words)):
                yield scan.quote(thing)


def left_over(view: View, counted: list[Token], named: list[Span], rows_only: bool) -> Iterator[Span]:
    """`counted` are the quantities of the items, and `named` the places of their names and codes."""
    items = view.items
    assert items
    uses = Counter(token.span for token in counted)
    repeats = Counter(token.values for token in counted if token.role == "restated")
    covered = {line for span in named for line in items.at(span)}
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
    if rows_only:
        return
    used = {value for token in counted for value in token.values} | {sum((token.value or 0 for token in counted), Decimal(0))}
    spans = set(uses)
    by_sentence: dict[Sentence, list[Span]] = {}
    for span in named:
        by_sentence.setdefault(view.scan.sentence_at(span), []).append(span)
    for sentence, token in items.counts:
        if token.span not in spans and _is_loose(items, sentence, token, used, by_sentence.get(sentence, [])):
            yield view.scan.quote(token.span)
    yield from _stray_codes(view, named)
    yield from _uncounted(view, named)
