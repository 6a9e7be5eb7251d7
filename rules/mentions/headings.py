"""Tells the heading row of an item table from other rows, and names its columns."""

import re

from rules.document import Cell
from rules.mentions.lexicon import means_any, phrases
from rules.mentions.phrases import Hit
from rules.mentions.sentences import Source
from rules.text import IS_HAN, has_digit, words

IDENTITY = ("part_number", "product")
NUMERIC = re.compile(r"\W{0,2}\d[\d.,' ]*\W?[^\d]{0,12}")
LONGEST_LABEL = 40
_LONGEST_HEADING = 60
_MOST_WORDS = 4  # Of a heading in a table of two columns.
_CODE = re.compile(r"(?=\S*\d{3})\S*")
_PRICES = frozenset({"unit_price", "amount", "target_price"})
_BY_PRECEDENCE = ("part_number", "colors", "note", "product", "unit", "size", "position")
# A row of these labels heads facts about the whole document, not items.
_NUMBERS_OF_THE_WHOLE = frozenset({"invoice_no", "po_number", "rfq_number", "other_identifier"})
_OF_THE_WHOLE = _NUMBERS_OF_THE_WHOLE | {"invoice_date", "due_date", "respond_by", "contact_name"}


def _hits(text: str) -> list[Hit]:
    if len(text) > _LONGEST_HEADING:
        return []
    readings = [phrases("columns").scan(each) for each in (text, text.replace(".", " "))]  # "Cat. No."
    return max(readings, key=lambda hits: max((hit.end - hit.start for hit in hits), default=0))


def _tags(text: str) -> frozenset[str]:
    return frozenset(tag for hit in _hits(text) for tag in hit.tags)


def is_understood(source: Source, text: str) -> bool:
    """One unknown word can turn a quantity into another figure, as in "Qty scrapped"."""
    rest = list(text)
    for hit in (*_hits(text), *source.style.terms.scan(text)):
        rest[hit.start : hit.end] = " " * (hit.end - hit.start)
    left = [word for word in words("".join(rest)) if word.isalpha()]
    return not any(len(word) > 1 for word in left) and len(IS_HAN.findall("".join(left))) < 2


def says_quantity(text: str) -> bool:
    """Unlike a heading that is only a unit, such as "kg" or "L"."""
    return bool(_tags(text) & {"quantity", "wanted"})


def are_tiers(texts: list[str]) -> bool:
    """Whether several quantity columns differ only by a number or a letter, as those of price breaks do."""
    return len({tuple(word for word in words(text) if len(word) > 1 and word.isalpha()) for text in texts}) == 1


def _is_other_number(text: str, tags: frozenset[str]) -> bool:
    """Such as "Annual quantity" or "Last price", but not "Stock code"."""
    if "not_now" not in tags:
        return False
    return tags.isdisjoint(IDENTITY) or len(words(text)) < 2 or bool(tags & _PRICES) or "quantity" in tags


def _implies_quantity(tags: frozenset[str], is_unit: bool) -> bool:
    """Such as "Total required" or "No. of drums"."""
    if "wanted" in tags and tags & _PRICES == {"amount"}:
        return True
    return "position" in tags and "part_number" not in tags and (is_unit or "wanted" in tags)


def _name(source: Source, text: str, tags: frozenset[str]) -> str:
    for name in ("target_price", "delivery_date"):
        if name in tags and not tags & {"quantity", "part_number"}:
            return name
    if _is_other_number(text, tags):
        return "other_number"
    if "quantity" in tags and not tags & {"unit_price", "part_number"}:
        return "old_quantity" if "superseded" in tags else "quantity"
    noun = words(text)[-1] if "position" in tags and words(text) else text
    is_unit = means_any(source.style.terms.tags(noun), "units", "packs", "bulk")
    if _implies_quantity(tags, is_unit):
        return "quantity"
    if tags & _PRICES:
        return "amount" if "amount" in tags and not tags & {"unit_price", "unit"} else "unit_price"
    for name in _BY_PRECEDENCE:
        if name in tags:
            return "part_number" if name == "product" and "position" in tags else name
    return "quantity" if "wanted" in tags or is_unit else ""


def _holds_values(texts: list[str]) -> bool:
    if sum(1 for text in texts if NUMERIC.fullmatch(text)) * 2 >= len(texts):
        return True
    if any(_CODE.fullmatch(text) and not text.isdecimal() for text in texts):
        return True
    return 0 < sum(text.endswith(":") for text in texts) < len(texts)  # Labels, with values beside them.


def _is_of_the_whole(source: Source, text: str) -> bool:
    hits = source.labels.scan(text[:LONGEST_LABEL])
    whole = any(hit.tags & _OF_THE_WHOLE and hit.tags.isdisjoint(IDENTITY) for hit in hits)
    return whole and "quantity" not in _tags(text)


def _heads_items(columns: dict[int, str]) -> bool:
    known = [name for name in columns.values() if name]
    counts, identifies = "quantity" in known, any(name in known for name in IDENTITY)
    if counts and identifies:
        return True
    if len(known) * 2 < len(columns) or len(set(known)) < 2:
        return False
    return identifies or (counts and len(known) > 2)


def _is_label_and_value(texts: dict[int, str], columns: dict[int, str]) -> bool:
    """Such as "Quantity | 500 pcs" or "Item | Ball valve, model 7"."""
    if any(name in IDENTITY and has_digit(texts[index]) for index, name in columns.items()):
        return True
    names = set(columns.values())
    if len(texts) > 2 or names == set(IDENTITY):
        return False
    wordy = any(len(words(text)) > _MOST_WORDS for text in texts.values())
    return wordy or not names & {"quantity", "other_number", "amount"}


def _name_revision(columns: dict[int, str], tags: dict[int, frozenset[str]]) -> None:
    """Columns headed only "Was" and "Now" hold quantities, where no other does."""
    old = [index for index in columns if tags[index] - {"not_now"} == {"superseded"}]
    new = [index for index in columns if tags[index] == {"revised"}]
    if len(old) == len(new) == 1 and "quantity" not in columns.values():
        columns[old[0]], columns[new[0]] = "old_quantity", "quantity"


def _choose(columns: dict[int, str], tags: dict[int, frozenset[str]]) -> None:
    """Where several columns claim one name, the more telling heading keeps it."""
    quantities = {index for index, name in columns.items() if name == "quantity"}
    if any("revised" in tags[index] for index in quantities):
        for index, name in columns.items():
            if name == "other_number" and tags[index] >= {"quantity", "superseded"}:
                columns[index] = "old_quantity"
    for tag, loser in (("revised", "old_quantity"), ("wanted", "other_number"), ("quantity", "size")):
        best = {index for index in quantities if tag in tags[index]}
        if best and best != quantities:
            columns.update(dict.fromkeys(quantities - best, loser))
            break
    amounts = [index for index, name in columns.items() if name == "amount"]
    if len(amounts) > 1 and "unit_price" in tags[amounts[0]] and "unit_price" not in columns.values():
        columns[amounts[0]] = "unit_price"  # "Net price", before "Amount".
    codes = [index for index, name in columns.items() if name == "part_number"]
    codes.sort(key=lambda index: _foreignness(tags[index]))
    columns.update(dict.fromkeys(codes[1:], "other_code"))


def _foreignness(tags: frozenset[str]) -> int:
    """A buyer's "Your code" is the one that the seller knows, and their "Our code" the least useful."""
    if ("ours" in tags) == ("theirs" in tags):
        return 0
    return 1 if "ours" in tags else -1


def named_columns(source: Source, row: list[Cell]) -> dict[int, str] | None:
    """The columns that this row names, if it is the heading row of an item table."""
    texts = {index: text for index, cell in enumerate(row) if (text := source.text[cell.start : cell.end].strip())}
    if len(texts) < 2 or _holds_values(list(texts.values())):
        return None
    if sum(_is_of_the_whole(source, text) for text in texts.values()) * 2 > len(texts):
        return None
    tags = {index: _tags(text) for index, text in texts.items()}
    columns = {index: _name(source, text, tags[index]) for index, text in texts.items()}
    _name_revision(columns, tags)
    if not _heads_items(columns) or _is_label_and_value(texts, columns):
        return None
    _choose(columns, tags)
    return columns
