"""Gathers a page's glyphs into words, by their spacing alone."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_double, c_uint
from itertools import pairwise
from math import atan2, degrees, hypot
from statistics import median
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from connectors.files.colours import Colour
from connectors.files.layout.lines import Word
from connectors.files.pdf.frames import Frame

# Ligatures, and the radicals that some Chinese fonts give in place of the characters that look the same.
LOOKALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
REPLACED = {0x02: "-", 0xAD: "-", 0xFFFE: "-", 0xF0B7: "•", 0xF0A7: "•", 0: "\ufffd"}
UNPAINTED = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
WORD_GAP = 0.16  # Of the letter height. The narrowest spaces are 0.2.
KERNING = 0.21
TRACKING = 0.45
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")  # So that a footnote mark cannot make 100 into 1001.
NUMERALS = "0123456789.,"


class Pen(NamedTuple):
    """How a run of text is drawn."""

    angle: int
    size: float
    colour: Colour | None  # None for outlined text.
    invisible: bool


class Glyphs(NamedTuple):
    """A word, with where each of its letters begins."""

    word: Word
    pen: Pen
    edges: list[float]


def words_by_angle(textpage: Any) -> dict[int, list[Glyphs]]:
    found: dict[int, list[Glyphs]] = defaultdict(list)
    for glyphs in _mended(list(_words(textpage))):
        found[glyphs.pen.angle].append(glyphs)
    return found


def readable(text: str) -> str:
    if text.isascii():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def _words(textpage: Any) -> Iterator[Glyphs]:
    box, x, y = pdfium.FS_RECTF(), c_double(), c_double()
    source, pen, frame = None, Pen(0, 0, None, False), Frame(0)
    letters: list[str] = []
    edges: list[float] = []
    first, base, word_base, right, spaced, word_spaced = pen, 0.0, 0.0, 0.0, False, False

    def finished() -> Glyphs:
        top = word_base - 0.8 * first.size
        word = Word("".join(letters), edges[0], top, right, top + first.size, spaced=word_spaced)
        return Glyphs(word, first, edges)

    for index in range(pdfium.FPDFText_CountChars(textpage)):
        code = pdfium.FPDFText_GetUnicode(textpage, index)
        letter = REPLACED.get(code) or (chr(code) if code < 0x110000 else "\ufffd")
        if letter.isspace():
            # PDFium makes up spaces of its own, which is how "300" becomes "3 0 0".
            spaced = spaced or not pdfium.FPDFText_IsGenerated(textpage, index)
            continue
        handle = pdfium.FPDFText_GetTextObject(textpage, index)
        address = bytes(handle)
        if address != source:
            source, angle, pen = address, pen.angle, _pen(textpage, index, handle)
            frame = frame if pen.angle == angle else Frame(pen.angle)
            pdfium.FPDFText_GetCharOrigin(textpage, index, x, y)
            base = frame.point(x.value, y.value)[1]
        pdfium.FPDFText_GetLooseCharBox(textpage, index, box)
        start, end = frame.rect((box.left, box.bottom, box.right, box.top))[::2] if pen.angle else (box.left, box.right)
        if letters:
            gap = (start - right) / pen.size
            apart = gap > WORD_GAP or (spaced and gap > 0.08) or start < edges[-1] - 0.3 * pen.size
            if apart or abs(base - word_base) > 0.2 * pen.size or (pen is not first and not _alike(pen, first)):
                yield finished()
                letters, edges = [], []
        if not letters:
            first, word_base, word_spaced, right = pen, base, spaced, end
        letters.append(letter)
        edges.append(start)
        right, spaced = max(right, end), False
    if letters:
        yield finished()


def _alike(pen: Pen, other: Pen) -> bool:
    return pen._replace(size=0) == other._replace(size=0) and 0.7 < pen.size / other.size < 1.4


def _pen(textpage: Any, index: int, handle: Any) -> Pen:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(textpage, index, matrix)
    size = pdfium.FPDFText_GetFontSize(textpage, index)
    angle = degrees(atan2(matrix.b, matrix.a)) + 180 * (size < 0)
    square = round(angle / 90) * 90
    height = abs(size * (matrix.a * matrix.d - matrix.b * matrix.c)) / (hypot(matrix.a, matrix.b) or 1)
    if height < 4:  # A bitmap font may carry its scale in itself, so only its glyphs tell its size.
        left, right, bottom, top = (c_double() for _ in range(4))
        pdfium.FPDFText_GetCharBox(textpage, index, left, right, bottom, top)
        drawn = max(top.value - bottom.value, right.value - left.value)
        height = drawn / 0.7 if drawn > 2 * height else height
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint(255)
    mode = pdfium.FPDFTextObj_GetTextRenderMode(handle)
    outlined = mode == pdfium.FPDF_TEXTRENDERMODE_STROKE
    known = not outlined and pdfium.FPDFText_GetFillColor(textpage, index, red, green, blue, alpha)
    return Pen(
        (square if abs(angle - square) < 5 else round(angle)) % 360,
        max(height, 0.01),
        (red.value, green.value, blue.value) if known else None,
        mode in UNPAINTED or alpha.value < 16,
    )


def _untyped_space(words: list[Glyphs]) -> float | None:
    """The width of a space in letter heights, on a page whose program leaves gaps instead of typing spaces."""
    pairs = [(a.word, b.word) for a, b in pairwise(words) if len(a.edges) > 1 and len(b.edges) > 1]
    gaps = [gap for a, b in pairs if not b.spaced and WORD_GAP < (gap := (b.left - a.right) / b.size) < 0.65]
    return median(gaps) if len(gaps) > sum(b.spaced for _, b in pairs) else None


def _is_superscript(glyphs: Glyphs, before: Glyphs) -> bool:
    word, size = glyphs.word, before.word.size
    if not 0.45 < word.size / size < 0.86 or glyphs.pen._replace(size=size) != before.pen._replace(size=size):
        return False
    return 0.2 < (before.word.bottom - word.bottom) / size < 0.7 and abs(word.left - before.word.right) < 0.2 * size


def _mended(words: list[Glyphs]) -> Iterator[Glyphs]:
    """Joins what only loose spacing has parted. A typed space is never bridged."""
    space = _untyped_space(words)
    run, before, tracking = None, "", 0.0
    for glyphs in words:
        word, last, before = glyphs.word, before, glyphs.word.text
        if run is None:
            run = glyphs
            continue
        gap = (word.left - run.word.right) / word.size
        level = glyphs.pen.angle == run.pen.angle and abs(word.middle - run.word.middle) < 0.2 * word.size
        near = level and not word.spaced and gap > -0.2
        digits = last[-1] in NUMERALS and word.text[0] in NUMERALS
        tracked = (
            len(last) == len(word.text) == 1 and gap < TRACKING and (not space or (digits and abs(gap - space) > 0.04))
        )
        if _is_superscript(glyphs, run):
            run.edges.extend(glyphs.edges)
            text = run.word.text + word.text.translate(RAISED)
            run = run._replace(word=run.word._replace(text=text, right=word.right))
        elif near and glyphs.pen == run.pen and (tracked or (digits and gap < KERNING)):
            run.edges.extend(glyphs.edges)
            run = run._replace(word=run.word._replace(text=run.word.text + word.text, right=word.right))
            tracking = gap * word.size
        else:
            # The spacing after the last letter belongs to the word, or each space would look like a column gap.
            yield run._replace(word=run.word._replace(right=run.word.right + tracking)) if tracking else run
            tracking = 0
            run = glyphs._replace(word=word._replace(glued=True)) if near and gap < WORD_GAP else glyphs
    if run:
        yield run
