"""Form fields, comments and strike-outs, none of which are part of a page's text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from connectors.files.layout.lines import Line, Rect

TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
SILENT = (pdfium.FPDF_FORMFIELD_PUSHBUTTON, pdfium.FPDF_FORMFIELD_SIGNATURE)
UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
NO_COMMENT = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)
# The names that form editors make up.
MEANINGLESS = re.compile(
    r"(?:text|field|feld|champ|campo|texte|texto|check|box|fill|undefined|untitled|[\W\d_f])*", re.I
)


class Entry(NamedTuple):
    label: str
    value: str
    rect: Rect  # In PDF space.
    hidden: bool


@dataclass
class Annotations:
    fields: list[Entry] = field(default_factory=list)
    comments: list[Entry] = field(default_factory=list)
    strikes: list[Rect] = field(default_factory=list)

    @classmethod
    def of(cls, page: Any, form: Any) -> "Annotations":
        found = cls()
        for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
            if annotation := pdfium.FPDFPage_GetAnnot(page, index):
                try:
                    found._add(annotation, form)
                finally:
                    pdfium.FPDFPage_CloseAnnot(annotation)
        return found

    def _add(self, annotation: Any, form: Any) -> None:
        kind, box = pdfium.FPDFAnnot_GetSubtype(annotation), pdfium.FS_RECTF()
        pdfium.FPDFAnnot_GetRect(annotation, box)
        rect = (box.left, box.bottom, box.right, box.top)
        hidden = bool(pdfium.FPDFAnnot_GetFlags(annotation) & UNSEEN) or abs(box.right - box.left) < 3
        if kind == pdfium.FPDF_ANNOT_WIDGET:
            if entry := _field(annotation, form):
                self.fields.append(Entry(*entry, rect, hidden))
            return
        if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
            self.strikes += list(_marked_lines(annotation)) or [rect]
        if kind not in NO_COMMENT and (text := _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")):
            self.comments.append(Entry("Comment", text, rect, hidden))


def in_grid(rects: Sequence[Rect]) -> list[bool]:
    """Which fields are the cells of a table: three or more abreast, with others straight above or below."""
    rows = Counter(round(top / 4) for _, top, _, _ in rects)
    abreast = [rows[round(top / 4)] >= 3 for _, top, _, _ in rects]
    columns = Counter((round(r[0] / 4), round(r[2] / 4)) for r, wide in zip(rects, abreast, strict=True) if wide)
    return [wide and columns[round(r[0] / 4), round(r[2] / 4)] > 1 for r, wide in zip(rects, abreast, strict=True)]


def label_for(name: str, rect: Rect, lines: Sequence[Line]) -> str:
    """The field's own name or, where that says nothing, the words printed to its left or above it."""
    if not MEANINGLESS.fullmatch(name):
        return name
    left, top, right, bottom = rect
    beside = [p for line in lines if top < line.middle < bottom for p in line.phrases if p.left < left]
    above = [
        phrase
        for line in lines
        if top - 2 * line.size < line.middle <= top
        for phrase in line.phrases
        if phrase.left < right and left < phrase.right
    ]
    return (beside or above)[-1].text.rstrip(":：_. ") if beside or above else name or "Field"


def _field(annotation: Any, form: Any) -> tuple[str, str] | None:
    if form is None:  # The widget is not listed in a form, so only its own entries can be had.
        name, value = (_string(pdfium.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T", b"V"))
        return name, "" if value == "Off" else value
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in SILENT or (kind in TICKED and not pdfium.FPDFAnnot_IsChecked(form, annotation)):
        return None
    name = _string(pdfium.FPDFAnnot_GetFormFieldName, form, annotation).rpartition(".")[2]
    name = re.sub(r"\[\d+\]$", "", name).replace("_", " ")
    label = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, annotation) or name
    return label.rstrip(": "), _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _marked_lines(annotation: Any) -> Iterator[Rect]:
    quad = pdfium.FS_QUADPOINTSF()
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield min(xs), min(ys), max(xs), max(ys)


def _string(getter: Any, *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = create_string_buffer(size + 2)
    getter(*arguments, cast(buffer, POINTER(c_ushort)), size)
    return " ".join(buffer.raw.decode("utf-16-le", "replace").rstrip("\0").split())
