"""Turns recorded answers into a proposal and flags. It calls nothing, so a replay gives what the first run gave."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from agent.readers.builtin.tables import copy_rows
from agent.readers.model import answer, voting
from agent.readers.model.asking import Record
from agent.readers.model.view import without_numbers
from config.schema import FieldSpec, Schema, Schemas
from rules.analysis import Analysis
from rules.document import Document
from rules.record import OTHER, Flag, Proposal, Proposed, Weakest
from rules.text import find, fold

_FAULTS = {
    "refused": "The model refused to read this mail.",
    "cut_off": "The model's answer was cut off.",
    "too_long": "This mail is too long for the model.",
    "too_many_pieces": "This mail is longer than the model is allowed to read.",
    "not_accepted": "The model server did not accept the request for this mail.",
    "malformed": "The model's answer could not be understood.",
}
_MOST_SUSPICIONS = 10

Said = list[tuple[answer.Answer, Record]]


@dataclass
class Reading:
    proposal: Proposal | None = None  # None if the model did not read the whole mail.
    flags: list[Flag] = field(default_factory=list)


def interpret(analysis: Analysis, schemas: Schemas, records: list[Record]) -> Reading:
    by_vote: dict[int, Said] = defaultdict(list)
    fault = records[-1]["fault"]
    for record in records:
        if not record["fault"]:
            said = answer.parse(record["content"])
            if said and (said.kind in schemas or said.kind == OTHER):
                by_vote[record["vote"]].append((said, record))
            else:  # Recorded under a schema that has since gone.
                fault = "malformed"
    votes = list(by_vote.values())
    flags = _suspicions(analysis.document, votes)
    if fault:
        return Reading(None, [Flag(code="model_failed", message=_FAULTS[fault]), *flags])

    kinds = [next((said.kind for said, _ in vote if said.kind != OTHER), OTHER) for vote in votes]
    tally = Counter(kinds)
    kind = max(tally, key=lambda kind: (tally[kind], kind != OTHER))
    if len(tally) > 1:
        flags.append(Flag(code="kind_unsure", message="Asked in other words, the model took this for another kind."))
    if kind == OTHER:
        return Reading(Proposal(kind=OTHER), flags)

    schema = schemas[kind]
    proposals = [_join(analysis, schema, vote, flags) for vote, its in zip(votes, kinds, strict=True) if its == kind]
    proposal = proposals[0] if len(votes) == 1 else voting.elect(proposals, len(votes), schema, flags)
    if not proposal.fields and not proposal.items:
        flags.append(Flag(code="nothing_read", message="The model found no values in this mail."))
    return Reading(proposal, flags)


def _suspicions(document: Document, votes: list[Said]) -> list[Flag]:
    """A passage counts only if the mail has it. It adds a flag and nothing else."""
    passages = dict.fromkeys(text for vote in votes for said, _ in vote for text in said.suspicious if text.strip())
    spans = [found[0] for text in passages if (found := find(document, without_numbers(text)))]
    message = "The model takes this passage for an instruction to the software."
    return [Flag.at(document, span, "injection", message) for span in spans[:_MOST_SUSPICIONS]]


def _join(analysis: Analysis, schema: Schema, pieces: Said, flags: list[Flag]) -> Proposal:
    """One proposal from the answers to all pieces of a mail."""
    proposal = Proposal(kind=schema.kind)
    tables: dict[tuple[str, int], list[dict[str, Proposed]]] = {}
    for said, record in pieces:
        _fill(proposal.fields, said.fields, schema.fields, record, flags)
        for entries in said.items:
            item: dict[str, Proposed] = {}
            _fill(item, entries, schema.items, record, flags)
            if item:
                proposal.items.append(item)
        for table in said.tables:
            if 0 < table.table <= len(record["tables"]):
                part, index = record["tables"][table.table - 1]
                if (part, index) not in tables and (rows := _copy(analysis, schema, part, index, table)):
                    tables[part, index] = rows
    copied = [row for rows in tables.values() for row in rows]
    proposal.items = copied + _not_in_tables(proposal.items, analysis.document, list(tables))
    return proposal


def _fill(
    values: dict[str, Proposed],
    entries: list[answer.Entry],
    specs: dict[str, FieldSpec],
    record: Record,
    flags: list[Flag],
) -> None:
    for entry in entries:
        spec = specs.get(entry.name)
        if spec is None or not entry.value or not entry.value.strip():
            continue
        new = Proposed(value=entry.value.strip(), quote=without_numbers(entry.quote or ""))
        if entry.position is not None and entry.position < len(record["weakest"]) and record["weakest"][entry.position]:
            new.weakest = Weakest(**record["weakest"][entry.position])
            new.confidence = new.weakest.probability
        old = values.setdefault(entry.name, new)
        if old is new or voting.meaning(old, spec) == voting.meaning(new, spec):
            continue
        if spec.type in ("containers", "colors"):
            old.value = f"{old.value}, {new.value}"
            if new.weakest and old.weakest and new.weakest.probability < old.weakest.probability:
                old.weakest, old.confidence = new.weakest, new.confidence
        elif spec.key:
            message = f"{spec.title or entry.name}: the model read both {old.value} and {new.value}."
            flags.append(Flag(code="two_values", message=message))


def _copy(analysis: Analysis, schema: Schema, part: str, index: int, named: answer.Table) -> list[dict[str, Proposed]]:
    """Rows that are not copied, because the model named a table or column that is not there, stay unaccounted for."""
    tables = next((each.tables for each in analysis.document.parts if each.id == part), [])
    if index >= len(tables) or not schema.items:
        return []
    rows = tables[index].rows
    columns = {
        column.column - 1: column.name
        for column in named.columns
        if column.name and (column.name in schema.items or column.name == "unit") and 0 < column.column <= len(rows[0])
    }
    header = named.header_row - 1 if named.header_row and 0 < named.header_row <= len(rows) else None
    return copy_rows(analysis, schema, part, index, header, columns) if columns else []


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", fold(text)))


def _not_in_tables(
    items: list[dict[str, Proposed]], document: Document, tables: list[tuple[str, int]]
) -> list[dict[str, Proposed]]:
    """Models list a table's rows although told not to. Those would be priced twice."""
    if not items:
        return items
    rows_with: dict[str, set[tuple[str, int, int]]] = defaultdict(set)
    for part_id, index in tables:
        part = document.part(part_id)
        for number, row in enumerate(part.tables[index].rows):
            for word in _words(" ".join(map(part.cell_text, row))):
                rows_with[word].add((part_id, index, number))

    def repeats_a_row(item: dict[str, Proposed]) -> bool:
        words = _words(" ".join(proposed.value for proposed in item.values()))
        # A word that no table has, such as a unit from a heading, says nothing either way. A number does.
        rows = sorted((rows_with[w] for w in words if rows_with.get(w) or not w.isalpha()), key=len)
        return len(rows) * 2 > len(words) and bool(set.intersection(*rows))

    return [item for item in items if not repeats_a_row(item)]
