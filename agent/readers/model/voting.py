"""One proposal from several wordings of the question. The majority wins, and any dissent is kept for review."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from contextlib import suppress
from datetime import date

from config.errors import QuoteproofError
from config.schema import FieldSpec, Schema
from rules.confidence import VOTES_DISAGREE
from rules.record import Flag, Proposal, Proposed
from rules.text import fold
from rules.values import typed

Values = dict[str, Proposed]

NOT_STATED = ""
_ANY_DAY = date(2000, 1, 1)


def meaning(proposed: Proposed, spec: FieldSpec) -> str:
    """Equal for two spellings of one value, such as "1,500 pcs" and "1500"."""
    if spec.type in ("quantity", "number", "amount"):
        with suppress(QuoteproofError):
            if number := typed(proposed.value, spec, _ANY_DAY).normalized:
                return str(number)
    return "".join(fold(proposed.value).split())


def elect(proposals: list[Proposal], voters: int, schema: Schema, flags: list[Flag]) -> Proposal:
    """A voter that took the mail for another kind has no proposal, and counts as stating nothing."""
    winner = Proposal(kind=schema.kind)
    winner.fields = _elect_values([proposal.fields for proposal in proposals], voters, schema.fields, "", flags)
    for line in _same_lines(proposals, schema):
        if len(line) * 2 >= voters:
            winner.items.append(_elect_values(line, voters, schema.items, f"items[{len(winner.items)}].", flags))
        else:
            text = ", ".join(proposed.value for proposed in line[0].values())
            flags.append(Flag(code=VOTES_DISAGREE, message=f"{len(line)} of {voters} readings add a line: {text}."))
    return winner


def _same_lines(proposals: list[Proposal], schema: Schema) -> list[list[Values]]:
    """Lines pair up by what they name. Where the names differ but the counts agree, they pair up in order."""
    names = [name for name, spec in schema.items.items() if spec.type in ("identifier", "product")]
    lines: dict[Hashable, list[Values]] = defaultdict(list)
    for proposal in proposals:
        seen = Counter[str]()
        for item in proposal.items:
            identity = next((meaning(item[name], schema.items[name]) for name in names if name in item), "")
            seen[identity] += 1
            lines[identity, seen[identity]].append(item)
    counts = {len(proposal.items) for proposal in proposals}
    if len(counts) == 1 and len(lines) not in counts:
        return [list(line) for line in zip(*(proposal.items for proposal in proposals), strict=True)]
    return list(lines.values())


def _elect_values(
    ballots: list[Values], voters: int, specs: dict[str, FieldSpec], prefix: str, flags: list[Flag]
) -> Values:
    winners = {}
    for name, spec in specs.items():
        stated = [ballot[name] for ballot in ballots if name in ballot]
        if not stated:
            continue
        alike = len({proposed.value for proposed in stated}) == 1
        camps: dict[str, list[Proposed]] = defaultdict(list)
        for proposed in stated:
            camps["" if alike else meaning(proposed, spec)].append(proposed)
        camp, silent = max(camps.values(), key=len), voters - len(stated)
        if silent > len(camp):
            message = f"{spec.title or name}: {len(camp)} of {voters} readings found {camp[0].value}, most found none."
            flags.append(Flag(code=VOTES_DISAGREE, message=message, field=prefix + name))
            continue
        weakest = min((p.weakest for p in camp if p.weakest), key=lambda token: token.probability, default=None)
        votes = {each[0].value: len(each) for each in camps.values()} | ({NOT_STATED: silent} if silent else {})
        confidence = min(len(camp) / voters, weakest.probability if weakest else 1)
        winners[name] = camp[0].model_copy(update={"confidence": confidence, "weakest": weakest, "votes": votes})
    return winners
