"""What is drawn on a page besides text: lines, filled shapes and pictures, in PDF space."""

from collections.abc import Iterator
from ctypes import c_float, c_int, c_uint
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from connectors.files.colours import WHITE, blends
from connectors.files.layout.lines import Rect

THIN = 2.5  # Points. Many programs draw a line as a filled rectangle.
MAX_DEPTH = 15
MAX_SEGMENTS = 20_000  # A technical drawing has far more, and no table needs them.


@dataclass
class Drawings:
    strokes: list[Rect] = field(default_factory=list)  # Level and upright lines only.
    fills: list[Rect] = field(default_factory=list)
    pictures: list[Rect] = field(default_factory=list)
    segments: int = 0

    @classmethod
    def of(cls, page: Any) -> "Drawings":
        found = cls()
        objects = (pdfium.FPDFPage_GetObject(page, at) for at in range(pdfium.FPDFPage_CountObjects(page)))
        found._collect(objects, PdfMatrix(), 0)
        return found

    def _collect(self, objects: Iterator[Any], outer: Any, depth: int) -> None:
        for item in objects:
            kind = pdfium.FPDFPageObj_GetType(item)
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._path(item, outer)
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(_bounds(item, outer))
            elif kind == pdfium.FPDF_PAGEOBJ_SHADING:
                self.fills.append(_bounds(item, outer))
            elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < MAX_DEPTH:
                count = pdfium.FPDFFormObj_CountObjects(item)
                inner = [pdfium.FPDFFormObj_GetObject(item, at) for at in range(count)]
                self._collect(iter(inner), _matrix(item, outer), depth + 1)

    def _path(self, item: Any, outer: Any) -> None:
        count = pdfium.FPDFPath_CountSegments(item)
        self.segments += count
        if self.segments > MAX_SEGMENTS:
            return
        filled, stroked = c_int(), c_int()
        pdfium.FPDFPath_GetDrawMode(item, filled, stroked)
        outlined = stroked.value and _shows(pdfium.FPDFPageObj_GetStrokeColor, item)
        for points in _outlines(item, count, _matrix(item, outer)):
            xs, ys = [x for x, _, _ in points], [y for _, y, _ in points]
            box = min(xs), min(ys), max(xs), max(ys)
            if filled.value and min(box[2] - box[0], box[3] - box[1]) > THIN:
                self.fills.append(box)
            elif filled.value and _shows(pdfium.FPDFPageObj_GetFillColor, item):
                self.strokes.append(box)
            if outlined:
                for (x0, y0, _), (x1, y1, straight) in pairwise(points):
                    if straight and min(abs(x1 - x0), abs(y1 - y0)) <= THIN:
                        self.strokes.append((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))


def _outlines(item: Any, count: int, matrix: Any) -> list[list[tuple[float, float, bool]]]:
    """The points of each subpath, and whether a straight line leads to them."""
    outlines: list[list[tuple[float, float, bool]]] = []
    x, y = c_float(), c_float()
    for at in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(item, at)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if kind == pdfium.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        outlines[-1].append((*matrix.on_point(x.value, y.value), kind == pdfium.FPDF_SEGMENT_LINETO))
    return outlines


def _shows(get_colour: Any, item: Any) -> bool:
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint(255)
    get_colour(item, red, green, blue, alpha)
    return alpha.value > 15 and not blends((red.value, green.value, blue.value), WHITE)


def _matrix(item: Any, outer: Any) -> Any:
    own = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(item, own)
    return PdfMatrix.from_raw(own).multiply(outer)


def _bounds(item: Any, outer: Any) -> Rect:
    edges = [c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(item, *edges)
    left, bottom, right, top = outer.on_rect(*(edge.value for edge in edges))
    return left, bottom, right, top
