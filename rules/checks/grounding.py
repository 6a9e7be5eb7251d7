"""Finds a value inside its quote, by its type, and derives the normalized form from the sender's own words."""

import re
from collections.abc import Iterator
from decimal import Decimal

from config.schema import FieldSpec
from rules.checks.finding import Finding
from rules.document import Span
from rules.facts.dated import day_key
from rules.facts.labelled import number_key
from rules.mentions import dates
from rules.mentions.identifiers import AWB, CONTAINER, bare, container_checks, waybill_checks
from rules.mentions.lexer import lex_value
from rules.mentions.lexicon import plain
from rules.mentions.numbers import plain_decimal, readings
from rules.mentions.scan import Scan
from rules.mentions.style import Style
from rules.mentions.tokens import Kind, Token
from rules.text import IS_HAN, Haystack, words

NUMERIC = ("quantity", "number", "amount")
_NAMES = ("text", "company", "person", "place", "name", "product", "colors", "terms")
_DIGITS = re.compile(r"\d+(?:[.,']\d+)*")
_JOINED = re.compile(r"[a-z\d][-/_.]?\Z")
_CONTINUES = re.compile(r"[-/_.]?[a-z\d]")


class Claim:
    """A proposed value, cut into tokens in the style of the mail that it is said to come from."""

    def __init__(self, value: str, spec: FieldSpec, style: Style) -> None:
        self.value, self.spec, self.style, self.folded = value, spec, style, plain(value)
        self.tokens = lex_value(value, self.folded, style)
        self.figure = next((token for token in self.tokens if token.kind in (Kind.NUMBER, Kind.AMOUNT)), None)
        if spec.type == "date" and len(self.tokens) == 1:
            dates.short(self.tokens[0], style)

    def fault(self) -> str | None:
        """Why this cannot be a value of its type, whatever the mail says."""
        kind, tokens = self.spec.type, self.tokens
        has_digit = any(map(str.isdigit, self.folded))
        blank = [token for token in tokens if "placeholder" in token.tags]
        if not any(map(str.isalnum, self.folded)) and kind != "currency":
            return "placeholder"
        if blank and not has_digit and (kind not in _NAMES or any(" " in token.text or token.end - token.start >= len(self.folded) / 2 for token in blank)):
            return "placeholder"
        fits = True
        if kind in NUMERIC:
            fits = self.figure is not None or (has_digit and kind == "quantity") or any("vague" in token.tags for token in tokens)
        elif kind == "date":
            fits = any(token.kind is Kind.DATE or token.measure == "period" or token.tags & {"time", "week"} or token.means("months") or token.means("weekdays") or token.text.startswith("net") or re.fullmatch(r"q[1-4]|\d\d?[./]\d\d?", token.text) for token in tokens)
        elif kind == "containers":
            fits = bool(CONTAINER.search(self.value))
        elif kind in ("identifier", "awb"):
            fits = has_digit or (kind == "identifier" and self.value.isupper() and len(tokens) < 6)
        elif kind == "currency":
            fits = self.named("currencies") is not None
        elif kind in ("place", "name", "person", "company"):
            fits = any(token.kind is Kind.WORD for token in tokens) or (kind == "name" and tokens[0].kind is Kind.CODE)
        return None if fits else "wrong_type"

    def named(self, table: str) -> str | None:
        return next((found for token in self.tokens if (found := token.unit if token.kind is Kind.AMOUNT and table == "currencies" else token.means(table))), None)

    def numbers(self) -> set[Decimal]:
        """What the value's figure may mean. How the sender meant the digits is settled in the mail, not here."""
        figure = self.figure
        if figure is None:
            return set()
        scaled = not set(figure.values) & readings(figure.text)
        return set(figure.values) | (set() if scaled else readings(figure.text))


def numbers_in(folded: str) -> list[set[Decimal]]:
    return [readings(digits) or {Decimal(piece[:24]) for piece in re.findall(r"\d+", digits)} for digits in _DIGITS.findall(folded)]


def _has_numbers(claim: Claim, quoted: str, skip: int = 0) -> bool:
    wanted = numbers_in(claim.folded[skip:])
    known = set[Decimal]().union(*numbers_in(quoted)) if wanted else set()
    return all(number & known for number in wanted)


def _figures(scan: Scan, claim: Claim, quote: Span) -> Iterator[Finding]:
    figure, wanted = claim.figure, claim.numbers()
    for token in scan.tokens(quote):
        if token.kind not in (Kind.NUMBER, Kind.AMOUNT):
            continue
        if not (wanted & set(token.values) or (figure is None and token.text == claim.folded.split()[0])):
            continue
        found = Finding(quote, token.span, token, key=number_key(token))
        if token.value is None:
            found.doubts.append("no_exact_number" if token.form == "range" else "ambiguous_number")
        else:
            found.normalized = plain_decimal(token.value, trim=claim.spec.type != "amount")
            found.doubts += ["ambiguous_number"] if token.form == "spaced" else []
        if figure and figure.kind is Kind.AMOUNT:
            given, stated = (scan.style.currency(each.unit or "") for each in (figure, token))
            if token.measure or claim.spec.type == "quantity":
                found.faults.append("wrong_type")
            elif token.kind is Kind.AMOUNT and given != stated and not {given, stated} & {"$", "¥"}:
                found.faults.append("wrong_currency")
        elif claim.spec.type == "quantity" and token.kind is Kind.AMOUNT:
            found.faults.append("wrong_type")
        elif figure and figure.unit and figure.unit != token.unit and (token.unit or figure.unit != "piece"):
            (found.faults if token.measure else found.doubts).append("wrong_unit")
        if figure and token.form != "range" and not _has_numbers(claim, scan.folded(scan.quote(token.span)) + " " + scan.folded(quote), figure.end):
            found.faults.append("number_not_in_quote")
        yield found


def _dates(scan: Scan, claim: Claim, quote: Span, given: Token) -> Iterator[Finding]:
    for token in scan.tokens(quote):
        if token.kind is not Kind.DATE and token.text == given.text:
            dates.short(token, scan.style)
        same_words = words(scan.folded(token.span)) == words(claim.folded[given.start : given.end])
        # With no mail date there are no years, so "15 March" and "March 15" compare by their words.
        loosely = not token.days and set(words(claim.folded[given.start : given.end])) <= set(words(scan.folded(token.span)))
        if token.kind is Kind.DATE and (set(token.days) & set(given.days) or same_words or loosely):
            normalized = token.days[0].isoformat() if len(token.days) == 1 else None
            doubts = ["ambiguous_date"] if len(token.days) > 1 else []
            yield Finding(quote, token.span, token, normalized, day_key(token), doubts=doubts)


def _containers(scan: Scan, claim: Claim, quote: Span) -> Iterator[Finding]:
    text = scan.sources[quote.part].part.text
    stated = {bare(found[0]): found.span() for found in CONTAINER.finditer(text, max(quote.start - 13, 0), quote.end + 13)}
    numbers = list(dict.fromkeys(bare(number) for number in CONTAINER.findall(claim.value)))
    inside = [number for number in numbers if number in stated]
    # One quote cannot cover containers that stand in rows far apart, so the rest may be anywhere in the mail.
    if inside and all(number in stated or any(number in bare(source.text) for source in scan.sources.values()) for number in numbers):
        doubts = [] if all(map(container_checks, numbers)) else ["check_digit"]
        yield Finding(quote, Span(quote.part, *stated[inside[0]]), normalized=numbers, key=inside[0], doubts=doubts)


def _coded(scan: Scan, claim: Claim, quote: Span, table: str) -> Iterator[Finding]:
    given = scan.style.currency(claim.named(table) or "")
    for token in scan.tokens(quote):
        stated = token.unit if token.kind is Kind.AMOUNT and table == "currencies" else token.means(table)
        if stated and (stated := scan.style.currency(stated)) == given:
            yield Finding(quote, token.span, token, None if stated in "$¥" else stated, stated)


def _is_cut(scan: Scan, span: Span, kind: str) -> bool:
    """Whether the words are only a part of a longer code or number. A label such as "PO-" may be left off."""
    source = scan.sources[span.part]
    text = source.text
    before, after = text[max(span.start - 12, 0) : span.start], text[span.end : span.end + 2]
    if kind not in ("identifier", "awb"):
        first, last = text[span.start], text[span.end - 1]
        return bool(first.isdigit() and re.search(r"\d[.,]?\Z", before) or last.isdigit() and re.match(r"[.,]?\d", after))
    prefix = re.search(r"(?<![a-z\d])([a-z/]+)[-_.#/]?\Z", before)
    labelled = prefix is not None and bool(source.labels.tags(prefix[1]) or prefix[1] == "v")
    return bool(_JOINED.search(before) and not labelled or _CONTINUES.match(after))


def _words(scan: Scan, claim: Claim, quote: Span) -> Iterator[Finding]:
    text, kind = scan.sources[quote.part].part.text, claim.spec.type
    quoted = text[quote.start : quote.end]
    copied = [(0, len(quoted))] if quoted == claim.value else Haystack(quoted).find(claim.value.strip(",，。、 "), most=5)
    for start, end in copied:
        span = Span(quote.part, quote.start + start, quote.start + end)
        written = " ".join(text[span.start : span.end].split())
        found = Finding(quote, span, normalized=None if kind in (*NUMERIC, "date") else written, key=" ".join(words(scan.folded(span))))
        if _is_cut(scan, span, kind):
            found.faults.append("cut_short")
        if kind in ("identifier", "awb"):
            found.key = bare(written)
        if kind == "awb" and AWB.fullmatch(written):
            found.normalized = f"{found.key[:3]}-{found.key[3:]}"
            found.doubts += [] if waybill_checks(found.key) else ["check_digit"]
        found.doubts += ["no_exact_number"] if kind in NUMERIC else ["wrong_type"] if kind == "incoterm" else []
        yield found
    if copied or claim.spec.copy_only or kind not in (*_NAMES, "date") or not _has_numbers(claim, scan.folded(quote)):
        return
    wanted = set(words(claim.folded))
    shared = [token for token in scan.tokens(quote) if wanted & set(words(scan.folded(token.span))) and "filler" not in token.tags]
    if shared and (len(shared) > 1 or not IS_HAN.match(shared[0].text)):
        span = Span(quote.part, shared[0].start, shared[-1].end)
        nearby = set(words(scan.folded(scan.quote(span)) + " " + scan.folded(quote)))
        known = {word[:5] for word in nearby}
        doubts = [] if all(word[:5] in known or "filler" in scan.style.terms.tags(word) for word in wanted) else ["reworded"]
        yield Finding(quote, span, normalized=None if kind == "date" else claim.value, key=" ".join(words(claim.folded)), doubts=doubts)


def ground(scan: Scan, claim: Claim, quote: Span) -> list[Finding]:
    """Each place in the quote where the value stands. With none, one finding that says what is missing."""
    kind = claim.spec.type
    day = next((token for token in claim.tokens if token.kind is Kind.DATE), None)
    if kind in NUMERIC:
        found = list(_figures(scan, claim, quote)) or ([] if claim.figure else list(_words(scan, claim, quote)))
    elif kind == "date" and day:
        found = list(_dates(scan, claim, quote, day)) or ([] if day.days and not day.form else list(_words(scan, claim, quote)))
    elif kind == "containers":
        found = list(_containers(scan, claim, quote))
    elif kind == "currency" or (kind == "incoterm" and claim.named("incoterms")):
        found = list(_coded(scan, claim, quote, "currencies" if kind == "currency" else "incoterms"))
    else:
        found = list(_words(scan, claim, quote))
    if claim.spec.copy_only and not found:
        return [Finding(quote, faults=["not_copied"])]
    numeric = kind in NUMERIC or not _has_numbers(claim, scan.folded(quote))
    return found or [Finding(quote, faults=["number_not_in_quote" if numeric else "value_not_in_quote"])]
