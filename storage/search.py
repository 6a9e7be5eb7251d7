"""A word index: FTS5 on SQLite, GIN on PostgreSQL. We cut the words ourselves, so both find the same records."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from sqlalchemy import ColumnElement, Integer, Text, column, delete, insert, literal_column, table, text
from sqlalchemy.orm import Session

from rules.record import Result

INDEX = table("search", column("rowid", Integer), column("words", Text))
_INSERT = insert(INDEX)
_HAN = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"([{_HAN}]+)|([^\W_{_HAN}]+)")
_ACCENT = re.compile("[\u0300-\u036f]")
_SHORTEST, _LONGEST = 2, 20


def add(session: Session, record_id: int, result: Result, *headers: str) -> None:
    """Index every word's beginnings, so that a part of a word costs a search no more than a whole one."""
    values = [field.value for _, field in result.walk() if field.value]
    # "HX-4410" is also found as "hx4410".
    joined = [re.sub(r"\W", "", value) for value in values if len(value) <= _LONGEST and not value.isalnum()]
    words = _words(" ".join([*headers, *values, *joined]))
    starts = {word[:end] for word in words for end in range(_SHORTEST, len(word))}
    session.connection().execute(_INSERT, {"rowid": record_id, "words": " ".join(words | starts)})


def remove(session: Session, record_ids: Iterable[int]) -> None:
    session.execute(delete(INDEX).where(INDEX.c.rowid.in_(record_ids)))


def matches(session: Session, query: str) -> ColumnElement[Any]:
    """A condition on INDEX: every word of the query begins a word of the record."""
    words = sorted(_words(query))[:20] or ["_"]
    if session.get_bind().dialect.name == "sqlite":
        return literal_column("search").op("MATCH")(" ".join(f'"{word}"' for word in words))
    wanted = text("string_to_array(:wanted, ' ')").bindparams(wanted=" ".join(words))
    return literal_column("string_to_array(search.words, ' ')").op("@>")(wanted)


def _words(content: str) -> set[str]:
    words: set[str] = set()
    for han, word in _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", content.casefold()))):
        if word:
            words.add(word[:_LONGEST])
        else:
            # Chinese has no spaces, so every character and every pair counts as a word.
            words.update(han, (han[index : index + 2] for index in range(len(han))))
    return words
