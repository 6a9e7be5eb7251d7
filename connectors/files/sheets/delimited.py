"""CSV and its relatives."""

import csv
import re
from collections import Counter
from io import StringIO
from itertools import chain, islice

from config.settings.limits import LimitSettings
from connectors.files.errors import Unreadable
from connectors.files.sheets.sheet import Book

SEPARATORS = "\t;|,"  # A tie goes to the earlier one: decimal commas and prose put commas everywhere.
DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
OTHER_TEXT = re.compile(r"\s*(?:<[a-z!?]|\{|\[\s*[{\[\"]|BEGIN:V|ISO-10303)", re.IGNORECASE)
DRAWN_RULE = re.compile(r"^[|+: ]*-{3}[-|+: ]*\r?$", re.MULTILINE)
KEPT_ZEROS = re.compile(r'="([^"]*)"')  # How exports stop Excel from turning 00123 into 123.
SAMPLE = 32_000
END = "\ufdd0"


def read(text: str, limits: LimitSettings) -> Book:
    declared = DECLARATION.match(text)
    separator = declared[1] if declared else _likeliest(text)[0]
    book = Book(limits)
    sheet = book.add(None)
    lines = chain(StringIO(text[declared.end() if declared else 0 :], newline=""), [END])
    for row, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
        if cells and cells[-1].endswith(END) and cells != [END]:
            raise Unreadable(f"a quotation mark in row {row} is never closed")
        for column, cell in enumerate(cells, 1):
            if cell and cell != END:
                sheet.put(row, column, [(kept[1] if (kept := KEPT_ZEROS.fullmatch(cell)) else cell, ())])
    return book


def is_table(text: str) -> bool:
    """Whether the text as a whole is rows of cells, and not prose, markup or a letter with a table in it."""
    if DECLARATION.match(text):
        return True
    if OTHER_TEXT.match(text) or DRAWN_RULE.search(text[:SAMPLE]):
        return False
    separator, rows = _likeliest(text)
    full = [row for row in rows if _filled(row) > 1]
    if len(full) < 2:
        return False
    below_title = rows[rows.index(full[0]) :]
    even = max(Counter(map(len, full)).values())
    sentences = sum(len(row) == 1 and row[0].rstrip().endswith((",", "，")) for row in rows)
    if separator == ",":
        sentences += sum(len(row) == 2 and not row[1] for row in rows if len(full[0]) > 2)  # "Dear Sam,"
    if separator in ",;" and text[:SAMPLE].count(f"{separator} ") * 2 > text[:SAMPLE].count(separator):
        # Prose puts a space after its commas, and so do people who type a list; only the list is even and terse.
        terse = all(len(cell.split()) < 4 for cell in full[0]) and not any(row[-1].endswith(".") for row in full)
        return terse and even == len(below_title) > 2 and len(rows) - even < 3 and not sentences
    if separator == "," and re.search(r"\d,\d{3} [^\W\d]", ",".join(full[0])):
        return False  # "We need 1,200 bolts"
    wide = sum(len(row) > 1 for row in below_title)
    titles = len(rows) - len(below_title)
    return not sentences and wide >= 0.7 * len(below_title) and even >= 0.4 * len(full) and titles <= 8


def _likeliest(text: str) -> tuple[str, list[list[str]]]:
    def sample(separator: str) -> list[list[str]]:
        rows = csv.reader(StringIO(text[:SAMPLE], newline=""), delimiter=separator, skipinitialspace=True)
        return list(islice(filter(_filled, rows), 200))

    def score(rows: list[list[str]]) -> tuple[int, int]:
        widths = Counter(len(row) for row in rows if len(row) > 1)
        broken = sum(cell.endswith('"') and cell.count('"') == 1 and not cell[-2:-1].isdigit() for cell in chain(*rows))
        return widths.total() + max(widths.values(), default=0), -broken

    return max(((separator, sample(separator)) for separator in SEPARATORS), key=lambda pair: score(pair[1]))


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
