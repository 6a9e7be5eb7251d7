"""Finds a value inside its quote, by its type, and derives the normalized form from the sender's own words."""

import re
from collections.abc import Iterator
from decimal import Decimal

from rules.checks.claim import NUMERIC, WORDED, Claim, coded_as
from rules.checks.finding import Finding
from rules.document import Span
from rules.facts.dated import day_key
from rules.facts.labelled import number_key
from rules.mentions import dates
from rules.mentions.identifiers import AWB, CONTAINER, bare, container_checks, waybill_checks
from rules.mentions.numbers import MOST_DIGITS, plain_decimal, readings
from rules.mentions.scan import Scan
from rules.mentions.tokens import Kind, Token
from rules.text import IS_HAN, Haystack, words

_DIGITS = re.compile(r"\d+(?:[.,']\d+)*")
_SIGNS = {"$", "¥"}  # Each stands for several currencies.
_CONTAINER_LENGTH = 13
_STEM = 5  # Words that begin alike for this long count as the same.


def _numbers_in(folded: str) -> list[set[Decimal]]:
    return [
        readings(digits) or {Decimal(piece[:MOST_DIGITS]) for piece in re.findall(r"\d+", digits)}
        for digits in _DIGITS.findall(folded)
    ]


def _has_numbers(value: str, quoted: str) -> bool:
    wanted = _numbers_in(value)
    known = set[Decimal]().union(*_numbers_in(quoted)) if wanted else set()
    return all(number & known for number in wanted)


def _context(scan: Scan, span: Span, quote: Span) -> str:
    return f"{scan.folded(scan.quote(span))} {scan.folded(quote)}"


def _compare_units(scan: Scan, claim: Claim, token: Token, found: Finding) -> None:
    figure, counts = claim.figure, claim.spec.type == "quantity"
    if counts and token.kind is Kind.AMOUNT:
        found.faults.append("wrong_type")
    elif figure and figure.kind is Kind.AMOUNT:
        codes = {scan.style.currency(each.unit or "") for each in (figure, token)}
        if token.measure or counts:
            found.faults.append("wrong_type")
        elif token.kind is Kind.AMOUNT and len(codes) > 1 and not codes & _SIGNS:
            found.faults.append("wrong_currency")
    elif figure and figure.unit and figure.unit != token.unit and (token.unit or figure.unit != "piece"):
        (found.faults if token.measure else found.doubts).append("wrong_unit")


def _figures(scan: Scan, claim: Claim, quote: Span) -> Iterator[Finding]:
    figure, wanted = claim.figure, claim.numbers()
    for token in scan.tokens(quote):
        same = wanted.intersection(token.values) if figure else [token.text] == claim.folded.split()[:1]
        if token.kind not in (Kind.NUMBER, Kind.AMOUNT) or not same:
            continue
        found = Finding(quote, token.span, token, key=number_key(token))
        if token.value is not None:
            found.normalized = plain_decimal(token.value, trim=claim.spec.type != "amount")
        if token.value is None or token.form == "spaced":
            found.doubts.append("no_exact_number" if token.form == "range" else "ambiguous_number")
        _compare_units(scan, claim, token, found)
        rest = claim.folded[figure.end :] if figure and token.form != "range" else ""
        if rest and not _has_numbers(rest, _context(scan, token.span, quote)):
            found.faults.append("number_not_in_quote")
        yield found


def _dates(scan: Scan, claim: Claim, quote: Span, given: Token) -> Iterator[Finding]:
    wanted = words(claim.folded[given.start : given.end])
    for token in scan.tokens(quote):
        if token.kind is not Kind.DATE and token.text == given.text:
            dates.short(token, scan.style)
        if token.kind is not Kind.DATE:
            continue
        written = words(scan.folded(token.span))
        # With no mail date there are no years, so "15 March" and "March 15" compare by their words.
        if set(token.days) & set(given.days) or wanted == written or (not token.days and set(wanted) <= set(written)):
            normalized = token.days[0].isoformat() if len(token.days) == 1 else None
            doubts = ["ambiguous_date"] if len(token.days) > 1 else []
            yield Finding(quote, token.span, token, normalized, day_key(token), doubts=doubts)


def _containers(scan: Scan, claim: Claim, quote: Span) -> Iterator[Finding]:
    text = scan.sources[quote.part].part.text
    near = CONTAINER.finditer(text, max(quote.start - _CONTAINER_LENGTH, 0), quote.end + _CONTAINER_LENGTH)
    stated = {bare(found[0]): found.span() for found in near}
    numbers = list(dict.fromkeys(map(bare, CONTAINER.findall(claim.value))))
    inside = [number for number in numbers if number in stated]
    # One quote cannot cover containers that stand in rows far apart, so the rest may be anywhere in the mail.
    whole = "" if inside == numbers else " ".join(bare(source.text) for source in scan.sources.values())
    if inside and all(number in stated or number in whole for number in numbers):
        doubts = [] if all(map(container_checks, numbers)) else ["check_digit"]
        yield Finding(quote, Span(quote.part, *stated[inside[0]]), normalized=numbers, key=inside[0], doubts=doubts)


def _coded(scan: Scan, claim: Claim, quote: Span, table: str) -> Iterator[Finding]:
    given = scan.style.currency(claim.named(table) or "")
    for token in scan.tokens(quote):
        if (stated := coded_as(token, table)) and scan.style.currency(stated) == given:
            yield Finding(quote, token.span, token, None if given in _SIGNS else given, given)


def _cuts_number(text: str, span: Span) -> bool:
    before, after = text[max(span.start - 2, 0) : span.start], text[span.end : span.end + 2]
    if text[span.start].isdigit() and re.search(r"\d[.,]?\Z", before):
        return True
    return text[span.end - 1].isdigit() and bool(re.match(r"[.,]?\d", after))


def _cuts_code(scan: Scan, span: Span) -> bool:
    """Whether the words are only a part of a longer code. A label such as "PO-" or "V." may be left off."""
    source = scan.sources[span.part]
    before, after = source.text[max(span.start - 12, 0) : span.start], source.text[span.end : span.end + 2]
    if re.match(r"[-/_.]?[a-z\d]", after):
        return True
    if not re.search(r"[a-z\d][-/_.]?\Z", before):
        return False
    prefix = re.search(r"(?<![a-z\d])([a-z/]+)[-_.#/]?\Z", before)
    return not (prefix and (source.labels.tags(prefix[1]) or source.labels.tags(f"{prefix[1]}.")))


def _copied(scan: Scan, claim: Claim, quote: Span, span: Span) -> Finding:
    source, kind = scan.sources[span.part], claim.spec.type
    written, is_code = " ".join(source.part.text[span.start : span.end].split()), kind in ("identifier", "awb")
    key = bare(written) if is_code else " ".join(words(scan.folded(span)))
    found = Finding(quote, span, normalized=None if kind in (*NUMERIC, "date") else written, key=key)
    if _cuts_code(scan, span) if is_code else _cuts_number(source.text, span):
        found.faults.append("cut_short")
    if kind == "awb" and AWB.fullmatch(written):
        found.normalized = f"{key[:3]}-{key[3:]}"
        if not waybill_checks(key):
            found.doubts.append("check_digit")
    elif kind in NUMERIC:
        found.doubts.append("no_exact_number")
    elif kind == "incoterm":
        found.doubts.append("wrong_type")
    return found


def _reworded(scan: Scan, claim: Claim, quote: Span) -> Iterator[Finding]:
    """A value in other words than the sender's must still share words with its quote, and all its numbers."""
    wanted = words(claim.folded)
    tokens = [token for token in scan.tokens(quote) if "filler" not in token.tags]
    shared = [token for token in tokens if set(wanted).intersection(words(scan.folded(token.span)))]
    one_character = len(shared) == 1 and IS_HAN.match(shared[0].text)
    if shared and not one_character and _has_numbers(claim.folded, scan.folded(quote)):
        span = Span(quote.part, shared[0].start, shared[-1].end)
        known = {word[:_STEM] for word in words(_context(scan, span, quote))}
        added = [word for word in wanted if word[:_STEM] not in known and "filler" not in scan.style.terms.tags(word)]
        normalized = None if claim.spec.type == "date" else claim.value
        yield Finding(quote, span, normalized=normalized, key=" ".join(wanted), doubts=["reworded"] if added else [])


def _worded(scan: Scan, claim: Claim, quote: Span) -> list[Finding]:
    quoted = scan.sources[quote.part].part.text[quote.start : quote.end]
    places = [(0, len(quoted))] if quoted == claim.value else Haystack(quoted).find(claim.value.strip(",，。、 "), 5)
    spans = [Span(quote.part, quote.start + start, quote.start + end) for start, end in places]
    if spans or claim.spec.copy_only or claim.spec.type not in (*WORDED, "date"):
        return [_copied(scan, claim, quote, span) for span in spans]
    return list(_reworded(scan, claim, quote))


def _by_type(scan: Scan, claim: Claim, quote: Span) -> list[Finding]:
    kind = claim.spec.type
    if kind in NUMERIC:
        found = list(_figures(scan, claim, quote))
        return found if found or claim.figure else _worded(scan, claim, quote)
    if kind == "date" and (day := claim.first(Kind.DATE)):
        found = list(_dates(scan, claim, quote, day))
        return found if found or (day.days and not day.form) else _worded(scan, claim, quote)
    if kind == "containers":
        return list(_containers(scan, claim, quote))
    if kind == "currency" or (kind == "incoterm" and claim.named("incoterms")):
        return list(_coded(scan, claim, quote, "currencies" if kind == "currency" else "incoterms"))
    return _worded(scan, claim, quote)


def ground(scan: Scan, claim: Claim, quote: Span) -> list[Finding]:
    """Each place in the quote where the value stands. With none, one finding that says what is missing."""
    if found := _by_type(scan, claim, quote):
        return found
    if claim.spec.copy_only:
        return [Finding(quote, faults=["not_copied"])]
    numeric = claim.spec.type in NUMERIC or not _has_numbers(claim.folded, scan.folded(quote))
    return [Finding(quote, faults=["number_not_in_quote" if numeric else "value_not_in_quote"])]
