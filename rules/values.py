"""Type-checks a value that a person typed."""

from datetime import date

from config.errors import QuoteproofError
from config.schema import FieldSpec
from rules.checks.claim import NUMERIC, Claim
from rules.mentions.identifiers import AWB, CONTAINER, bare, container_checks, waybill_checks
from rules.mentions.lexicon import plain
from rules.mentions.numbers import plain_decimal
from rules.mentions.style import Style
from rules.mentions.tokens import Kind
from rules.record import Field, Status

_EXPECTED = {
    "quantity": "a number, with its unit if you like, such as 350 or 12.5 kg",
    "number": "a number, such as 350 or 12.5",
    "amount": "an amount, such as 2.85 or EUR 2.85",
    "date": "a date, such as 2027-03-09 or 9 March",
    "containers": "container numbers, such as ABCU1234560",
    "incoterm": "an Incoterm, such as FOB or DAP",
    "currency": "a currency, such as EUR",
}


def _number(claim: Claim, field: Field) -> bool:
    figures = [token for token in claim.tokens if token.kind in (Kind.NUMBER, Kind.AMOUNT)]
    packed = len(figures) == 2 and figures[0].measure == "pack"
    if not figures or claim.tokens[0] is not figures[0] or (len(figures) > 1 and not packed):
        return False
    figure, is_amount = figures[0], claim.spec.type == "amount"
    if figure.value is None:
        raise QuoteproofError(
            f"{claim.value} can be read in two ways. Type {' or '.join(map(plain_decimal, figure.values))}."
        )
    field.normalized = plain_decimal(figure.value, trim=not is_amount)
    field.unit, field.currency = (None, figure.unit) if figure.kind is Kind.AMOUNT else (figure.unit, None)
    field.pack_size = plain_decimal(figures[1].values[-1]) if packed else None
    return (figure.kind is Kind.NUMBER or is_amount) and (figure.value > 0 or claim.spec.type != "quantity")


def _date(claim: Claim, field: Field) -> bool:
    day = claim.first(Kind.DATE)
    days = day.days if day else ()
    if len(days) > 1:
        raise QuoteproofError(f"{claim.value} can be read in two ways. Type {' or '.join(map(str, days))}.")
    field.normalized = days[0].isoformat() if days else None
    # Words such as "before Easter" are kept as they are; digits that make no date are a slip.
    return bool(days) or not any(token.kind in (Kind.NUMBER, Kind.CODE) and not token.measure for token in claim.tokens)


def typed(text: str, spec: FieldSpec, day: date) -> Field:
    claim = Claim(text, spec, Style(("en",), day, [plain(text)]))
    field = Field(status=Status.VERIFIED, value=text, normalized=text)
    fits = claim.fault() is None
    if spec.type in NUMERIC:
        fits = fits and _number(claim, field)
    elif spec.type == "date":
        fits = fits and _date(claim, field)
    elif spec.type in ("incoterm", "currency"):
        field.normalized = claim.named("incoterms" if spec.type == "incoterm" else "currencies")
        fits = field.normalized is not None
    elif spec.type == "containers":
        numbers = field.normalized = [bare(number) for number in CONTAINER.findall(text)]
        if wrong := [number for number in numbers if not container_checks(number)]:
            raise QuoteproofError(f"The check digit of {wrong[0]} is wrong.")
    elif spec.type == "awb" and AWB.fullmatch(text) and not waybill_checks(bare(text)):
        raise QuoteproofError(f"The check digit of {text} is wrong.")
    if not fits:
        raise QuoteproofError(f"Type {_EXPECTED.get(spec.type, 'a real value')}.")
    return field
