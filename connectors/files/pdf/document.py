"""A whole PDF file, one page in memory at a time."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from threading import Lock
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from config.settings.limits import LimitSettings
from connectors.files import images
from connectors.files.errors import Unreadable, past_limit
from connectors.files.layout.lines import Layer
from connectors.files.layout.pages import Pages
from connectors.files.pdf.page import WHOLE, Page, render
from rules.document import Part, Zone

PDFIUM = Lock()  # The library is not thread-safe, even across documents.
VIEW_PIXELS = 1600
OCR_PIXELS = 2000


def read(data: bytes, limits: LimitSettings) -> list[Part]:
    """The typed text as one Part, and what was read by OCR as another. Both count the file's own pages."""
    typed, recognised, scans = Pages(), Pages(), images.Scans(limits)
    with _opened(data) as document:
        if len(document) > limits.pages:
            raise past_limit(limits.pages, "pages", "pages")
        pictured: dict[int, bool] = {}  # The pages for a second pass, and whether each is a scan.
        for number, page in _pages(document, range(1, len(document) + 1)):
            typed.add(() if page.ocr_layer else page.layers)
            _write_entries(typed, page, number)
            if page.ocr_layer or page.pictures():
                pictured[number] = page.scanned
            if typed.builder.length > limits.characters:
                raise past_limit(limits.characters, "characters", "characters")
        scans.expect(sum(pictured.values()))
        for number, page in _pages(document, pictured):
            while recognised.count < number - 1:
                recognised.add()
            recognised.add(page.layers if page.ocr_layer else _recognise(page, number, scans))
        problem = scans.problem or _left_out(document)
    parts = [part for part in (typed.part("pdf"), recognised.part("pdf", ocr=True)) if part.text.strip()]
    if problem or not parts:  # PDFium shows a page whose content is damaged as blank.
        raise Unreadable(problem or "no text is found in it; it is blank or damaged", parts)
    return parts


def render_page(data: bytes, page: int) -> bytes:
    """A page, counted from 1, as PNG. The Boxes of the file's Parts are fractions of this picture."""
    with _opened(data) as document:
        if not 1 <= page <= len(document):
            raise Unreadable(f"it has no page {page}")
        with closing(document[page - 1]) as source:
            image = render(source, VIEW_PIXELS / max(source.get_size()))
    output = BytesIO()
    image.save(output, "PNG")
    return output.getvalue()


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    with PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                if document.get_formtype() != pdfium.FORMTYPE_NONE:
                    document.init_forms()
                yield document
        except pypdfium2.PdfiumError as error:
            locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
            raise Unreadable("it is protected by a password" if locked else "it is a damaged PDF") from error


def _pages(document: Any, numbers: Iterable[int]) -> Iterator[tuple[int, Page]]:
    for number in numbers:
        with closing(document[number - 1]) as source:
            yield number, Page(source, document.formenv.raw if document.formenv else None)


def _write_entries(pages: Pages, page: Page, number: int) -> None:
    for label, value, rect, hidden in page.entries:
        left, top, right, bottom = (min(max(round(edge, 4), 0.0), 1.0) for edge in page.view.fractions(rect))
        zones = [Zone.HIDDEN] * (hidden or left == right or top == bottom)
        pages.builder.write(f"{label}: ", zones)
        pages.builder.write(value, zones, (number, left, top, right, bottom))
        pages.builder.end_line()


def _recognise(page: Page, number: int, scans: images.Scans) -> list[Layer]:
    regions = page.pictures()
    if not regions or scans.problem:
        return []
    image = render(page.source, OCR_PIXELS / max(page.source.get_size()))
    if regions == [WHOLE]:
        kind = "has text in a font that cannot be decoded" if page.garbled else "is a scan"
        return scans.page(image, f"page {number} {kind}")
    found = f"page {number} holds a picture of text"
    return [layer for region in regions for layer in scans.picture(image, found, region)]


def _left_out(document: Any) -> str | None:
    if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        return "it is an XFA form, which only Adobe's programs show; ask for a copy printed to PDF"
    # An e-invoice carries its own content again as XML.
    names = [document.get_attachment(index).get_name().lower() for index in range(document.count_attachments())]
    if any(name.endswith((".pdf", ".xls", ".xlsx", ".ods", ".csv", ".doc", ".docx", ".zip")) for name in names):
        return "other files are embedded in it, which are not read"
    return None
