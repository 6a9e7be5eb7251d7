"""The model's JSON, and how sure the model was of each value in it."""

import json
import math
import re
from bisect import bisect_left, bisect_right
from itertools import accumulate, count
from typing import Any

from pydantic import BaseModel, Field

from connectors.model import Token
from rules.record import Weakest

# Inside a JSON string every quotation mark is escaped, so this finds only real members.
_VALUE = re.compile(rb'"value"\s*:\s*(?:"((?:[^"\\]|\\.)*+)"|(-?[0-9][0-9.eE+-]*))')


class Entry(BaseModel):
    name: str
    value: str | None
    quote: str | None = None
    position: int | None = None  # Among all values of the answer, in the order written.


class Column(BaseModel):
    column: int
    name: str | None


class Table(BaseModel):
    table: int
    header_row: int | None = None
    columns: list[Column]


class Answer(BaseModel):
    kind: str
    fields: list[Entry] = Field(default_factory=list)
    tables: list[Table] = Field(default_factory=list)
    items: list[list[Entry]] = Field(default_factory=list)
    suspicious: list[str] = Field(default_factory=list)


def json_in(content: str) -> str:
    """Without a grammar, models put their thoughts or a Markdown fence around the object."""
    content = content.rpartition("</think>")[2] if content.lstrip().startswith("<think>") else content
    return content[content.find("{") : content.rfind("}") + 1]


def parse(text: str) -> Answer | None:
    positions = count()

    def number(members: dict[str, Any]) -> dict[str, Any]:
        return members | {"position": next(positions) if isinstance(members.get("value"), str) else None}

    try:
        # Numbers stay as written: 1.500 is not 1.5.
        data = json.loads(text, object_hook=number, parse_int=str, parse_float=str)
        json.dumps(data, ensure_ascii=False).encode()  # Half of an escaped surrogate pair cannot be stored.
        return Answer.model_validate(data)
    except (ValueError, RecursionError):
        return None


def weakest_tokens(text: str, tokens: list[Token]) -> list[Weakest | None]:
    """For each value in the order written, its least certain token. Empty if the tokens do not spell the text.

    Only a value's own tokens count: some servers score a token that their grammar forced as very unlikely.
    """
    data, pieces = text.encode(), [token.data for token in tokens]
    shift = b"".join(pieces).rfind(data)
    if shift < 0:
        return []
    starts = list(accumulate(map(len, pieces), initial=-shift))
    found: list[Weakest | None] = []
    for match in _VALUE.finditer(data):
        start, end = match.span(match.lastindex or 0)
        own = range(bisect_right(starts, start) - 1, bisect_left(starts, end)) if end > start else range(0)
        scored = [(logprob, at) for at in own if (logprob := tokens[at].logprob) is not None]
        if scored and len(scored) == len(own):
            logprob, at = min(scored)
            found.append(_weakest(tokens[at], logprob, data[start : max(start, starts[at])]))
        else:
            found.append(None)
    return found


def _probability(logprob: float) -> float:
    return round(math.exp(min(logprob, 0)), 6)


def _weakest(token: Token, logprob: float, before: bytes) -> Weakest:
    weakest = Weakest(token=token.token, probability=_probability(logprob), before=before.decode(errors="ignore"))
    rivals = [
        (r.logprob, r.token) for r in token.top_logprobs or [] if r.token != token.token and r.logprob is not None
    ]
    if rivals:
        logprob, weakest.runner_up = max(rivals)
        weakest.runner_up_probability = _probability(logprob)
    return weakest
