"""Values that someone else proposes, in the shape of a result."""

from pydantic import BaseModel, ConfigDict, ValidationError

from config.errors import QuoteproofError
from config.settings import first_fault
from config.settings.desk import Probability
from rules.record import Proposal, Proposed, Weakest


class _Value(BaseModel):
    """Other members of a result's field are ignored: a status or a place is for the checks to find."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    value: str | list[str] | None = None
    quote: str | None = None
    confidence: Probability | None = None
    weakest: Weakest | None = None
    votes: dict[str, int] | None = None


class _Line(BaseModel):
    kind: str
    fields: dict[str, _Value | None] | None = None
    items: list[dict[str, _Value | None]] | None = None


def parse(line: str | bytes) -> Proposal:
    try:
        given = _Line.model_validate_json(line)
    except ValidationError as error:
        raise QuoteproofError(f"Bad proposal: {first_fault(error)}.") from error
    return Proposal(kind=given.kind, fields=_stated(given.fields or {}), items=list(map(_stated, given.items or [])))


def _stated(values: dict[str, _Value | None]) -> dict[str, Proposed]:
    stated = {}
    for name, given in values.items():
        if given and given.value:
            value = given.value if isinstance(given.value, str) else ", ".join(given.value)
            stated[name] = Proposed(
                value=value,
                quote=given.quote or "",
                confidence=given.confidence,
                weakest=given.weakest,
                votes=given.votes,
            )
    return stated
