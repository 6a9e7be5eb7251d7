import os
import sys
from io import BytesIO

import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from connectors.files import Unreadable
from connectors.files.images import ocr
from tests.support.files import ITEMS, draw_rows, drawn_pdf, encoded, only_part, parts_of, screenshot, tables
from tests.support.needs import need


@pytest.fixture
def with_ocr():
    need(ocr.installed(), "the ocr extra")


def unspaced(found):
    """OCR misses a narrow space now and then."""
    return [[[cell.replace(" ", "") for cell in row] for row in table] for table in found]


def artwork(size, ground, *texts, mode="RGB"):
    image = Image.new(mode, size, ground)
    pen = ImageDraw.Draw(image)
    pen.ellipse((4, 4, min(size) - 4, min(size) - 4), "orange")
    top = 8
    for text, height, colour in texts:
        pen.text((min(size) + 8, top), text, colour, ImageFont.load_default(height))
        top += height * 1.3
    return image


ARTWORK = {
    "pixel": Image.new("RGB", (1, 1)),
    "icon": artwork((32, 32), "white"),
    "logo": artwork((320, 80), "white", ("MILL WORKS", 36, "navy"), ("Fasteners since 1962", 14, "grey")),
    "clear logo": artwork((320, 80), (0, 0, 0, 0), ("MILL WORKS", 36, "black"), mode="RGBA"),
    "large logo": artwork((2400, 600), "white", ("MILL WORKS", 260, "black")),
    "wordy banner": artwork((600, 120), "teal", *[("Meet us in hall 4 at stand 120", 22, "white")] * 3),
    "banner": artwork((600, 120), "teal", ("Meet us at the fair", 40, "white"), ("Hall 4, stand 120", 22, "white")),
}


@pytest.mark.parametrize("name", ARTWORK)
@pytest.mark.parametrize("switch", [True, False])
def test_logos_banners_and_icons_hold_nothing(name, switch):
    assert parts_of(encoded(ARTWORK[name]), ocr=switch) == []


@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "TIFF", "BMP", "WEBP"])
@pytest.mark.parametrize("rows", [ITEMS[:3], ITEMS[1:2]], ids=["three lines", "one line"])
def test_a_small_screenshot_is_held_when_ocr_is_off(format, rows):
    with pytest.raises(Unreadable, match=r"OCR is switched off; set limits\.ocr"):
        parts_of(encoded(screenshot(rows, size=12), format), ocr=False)


def test_without_the_extra_the_cure_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(Unreadable, match=r"OCR is not installed; install the extra quoteproof\[ocr\]"):
        parts_of(encoded(screenshot()))


def test_a_picture_too_large_to_unpack_is_refused():
    with pytest.raises(Unreadable, match="more than 80 megapixels"):
        parts_of(encoded(Image.new("1", (10_000, 10_000))))


@pytest.mark.parametrize(("turn", "grid"), [(0, "#d4d4d4"), (2, "white"), (90, "black"), (180, "white")])
def test_a_table_is_rebuilt_from_a_picture_however_it_lies(with_ocr, turn, grid):
    image = screenshot(grid=grid, size=16).rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    part = only_part(encoded(image))
    assert part.ocr
    assert unspaced(tables(part)) == unspaced([ITEMS])
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    for box in part.boxes:
        area = (box.left * image.width, box.top * image.height, box.right * image.width, box.bottom * image.height)
        assert image.crop(area).convert("L").getextrema()[0] < 128


def test_only_what_ocr_read_in_a_mixed_pdf_is_marked_as_ocr(with_ocr):
    def pasted(canvas):
        canvas.drawImage(ImageReader(BytesIO(encoded(screenshot(size=16)))), 50, 500, 300, 72)

    typed, recognised = parts_of(drawn_pdf(draw_rows, pasted))
    assert (typed.ocr, recognised.ocr) == (False, True)
    assert unspaced(tables(recognised)) == unspaced([ITEMS])
    assert recognised.page_at(0) == recognised.boxes[0].page == 2


def test_more_scans_than_the_time_limit_allows_are_refused_at_once(with_ocr):
    fax = encoded(screenshot(), "TIFF", save_all=True, append_images=[screenshot()] * 2)
    with pytest.raises(Unreadable, match=r"more than 2 scanned pages or pictures \(limits.parse_seconds\)") as caught:
        parts_of(fax, parse_seconds=16)
    assert caught.value.parts == []
