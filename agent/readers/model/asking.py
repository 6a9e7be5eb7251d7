"""Puts a mail to the model, in as few calls as it takes, and records what came back."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from agent.readers.model import answer, prompt
from agent.readers.model.view import Line, View, size, split
from config.schema import Schemas
from config.settings.model import ModelSettings
from connectors.model import Client
from rules import hashing
from rules.document import Document
from rules.record import OTHER

Record = dict[str, Any]

_WORTH_HALVING = 1000


def tokens_of(records: list[Record]) -> int:
    return sum(call["prompt_tokens"] + call["completion_tokens"] for record in records for call in record["calls"])


class ModelReader:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._client = Client(settings)

    def ask(self, document: Document, schemas: Schemas, forced: bool) -> Iterator[Record]:
        """One record for each answer, failed ones too. If the last has a fault, the mail was not read."""
        view = View(document)
        for vote in range(self._settings.votes):
            for record in self._ask_in_pieces(view, vote, schemas, forced):
                yield record
            if record["fault"]:
                return

    def _ask_in_pieces(self, view: View, vote: int, schemas: Schemas, forced: bool) -> Iterator[Record]:
        settings = self._settings
        waiting = deque((piece, 0) for piece in split(view.first_lines(), settings.piece_characters) or [[]])
        copied: set[int] = set()
        done, rest_due = 0, True
        while waiting:
            if done + len(waiting) > settings.max_pieces:
                yield {"vote": vote, "fault": "too_many_pieces", "calls": [], "prompt": None}
                return
            lines, failures = waiting.popleft()
            record, said = self._ask_once(view, lines, vote, schemas, forced, again=failures > 0)
            yield record
            if said is None:
                again = _second_try(lines, record["fault"]) if failures < settings.retries else []
                if not again:
                    return
                waiting.extendleft((piece, failures + 1) for piece in reversed(again))
                continue
            done += 1
            copied |= {table.table for table in said.tables if table.columns}
            if said.kind != OTHER:  # Later pieces, such as page 9 of a tender, need not show what the mail is.
                schemas, forced = {said.kind: schemas[said.kind]}, True
            if not waiting and rest_due and forced:
                rest_due = False
                waiting.extend((piece, 0) for piece in split(view.rest(copied), settings.piece_characters))

    def _ask_once(
        self, view: View, lines: list[Line], vote: int, schemas: Schemas, forced: bool, again: bool
    ) -> tuple[Record, answer.Answer | None]:
        instructions = prompt.instructions([*self._settings.wordings, *prompt.WORDINGS][vote], schemas, forced)
        form = prompt.answer_form(schemas, forced, with_tables=any(line.table for line in lines))
        system = f"{instructions}\n\n{prompt.REMINDER}" if again else instructions
        messages = [{"role": "system", "content": system}, {"role": "user", "content": view.fenced(lines)}]
        reply = self._client.complete(messages, form)

        text = answer.json_in(reply.content)
        said = None if reply.fault else answer.parse(text)
        if said and said.kind not in form["properties"]["kind"]["enum"]:
            said = None
        weakest = answer.weakest_tokens(text, reply.tokens) if said else []
        record = {
            "vote": vote,
            "fault": reply.fault or (None if said else "malformed"),
            "content": text if said else reply.content,
            "weakest": [token and token.model_dump() for token in weakest],
            "tables": [list(table) for table in view.tables] if said and said.tables else [],
            "model": reply.model,
            "parameters": reply.parameters,
            "prompt": hashing.of_data([instructions, form]),
            "calls": reply.calls,
        }
        return record, said


def _second_try(lines: list[Line], fault: str) -> list[list[Line]]:
    """Half the text needs half the room, for the question and for the answer."""
    if fault in ("cut_off", "too_long") and len(lines) > 1 and size(lines) > _WORTH_HALVING:
        return [lines[: len(lines) // 2], lines[len(lines) // 2 :]]
    return [] if fault in ("too_long", "not_accepted") else [lines]
