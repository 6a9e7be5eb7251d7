"""What can be told about a picture from its ink, without OCR."""

import re
from typing import NamedTuple

from PIL import Image, ImageChops

PHOTO_PIXELS = 700_000  # Nothing in a signature is this large, and a photo of a paper list is.
WORKING_SIZE = 1400
RUN = re.compile(rb"\xff+")
EMF_TEXT = re.compile(rb"\x54\0\0\0..\0\0.{16}[\x01\x02]\0\0\0", re.DOTALL)  # The head of an EMR_EXTTEXTOUTW record.


class Band(NamedTuple):
    """A line of print."""

    height: int
    strokes: int  # The most that any row of pixels crosses: about two for each letter.


def is_blank(image: Image.Image) -> bool:
    mask, _ = _ink(image)
    return mask.histogram()[255] < 0.0002 * mask.width * mask.height


def may_hold_text(image: Image.Image) -> bool:
    """False for icons, logos and banners: a few words, in large or mixed sizes, often on colour."""
    if image.width < 100 or image.height < 14:
        return False
    mask, plain = _ink(image)
    bands = _bands(mask)
    even = max((sum(0.6 < other.height / band.height < 1.6 for other in bands) for band in bands), default=0)
    if even >= 3:
        return image.width * image.height >= PHOTO_PIXELS or _coloured(image) < 0.6
    if image.width * image.height >= PHOTO_PIXELS and max(image.size) < 2.5 * min(image.size) and not plain:
        return True
    # One or two lines cut from a sheet or a page: small dark print and nothing else.
    return plain and _coloured(image) < 0.02 and sum(band.strokes for band in bands if band.height < 45) >= 36


def metafile_has_text(data: bytes) -> bool:
    return data[40:44] == b" EMF" and len(EMF_TEXT.findall(data)) >= 4


def rules(image: Image.Image, shortest: int) -> list[tuple[int, int, int]]:
    """Level lines as (row, start, end). Grid lines are often far paler than print."""
    grey = image.convert("L")
    around = ImageChops.darker(ImageChops.offset(grey, 0, 4), ImageChops.offset(grey, 0, -4))
    data = ImageChops.subtract(around, grey).point(lambda value: 255 * (value > 20)).tobytes()
    long_run = re.compile(rb"\xff{%d,}" % shortest)
    return [
        (row, run.start(), run.end())
        for row in range(grey.height)
        for run in long_run.finditer(data[row * grey.width : (row + 1) * grey.width])
    ]


def _ink(image: Image.Image) -> tuple[Image.Image, bool]:
    """What differs from the commonest shade, and whether that shade is an even ground."""
    grey = image.convert("L")
    if grey.width > WORKING_SIZE:
        grey = grey.resize((WORKING_SIZE, max(grey.height * WORKING_SIZE // grey.width, 1)))
    counts = grey.histogram()
    ground = counts.index(max(counts))
    plain = sum(counts[max(ground - 12, 0) : ground + 13]) > 0.5 * sum(counts)
    return grey.point(lambda value: 255 * (abs(value - ground) > 60)), plain


def _bands(mask: Image.Image) -> list[Band]:
    data, width = mask.tobytes(), mask.width
    strokes = [data[at : at + width].count(b"\0\xff") for at in range(0, len(data), width)]
    # Upright rules and pictures beside the text cross every row, so lines show as peaks above their surroundings.
    bands = []
    busy = sorted(strokes)[len(strokes) * 9 // 10]
    for floor in {6, max(busy // 3, 6)}:
        found = [strokes[run.start() : run.end()] for run in RUN.finditer(bytes(255 * (n >= floor) for n in strokes))]
        bands.append([Band(len(rows), max(rows)) for rows in found if len(rows) >= 4 and max(rows) >= 9])
    return max(bands, key=len)


def _coloured(image: Image.Image) -> float:
    """The share of the picture in strong colour. Shrinking evens out the coloured fringes of screen fonts."""
    saturation = image.reduce(8).convert("HSV").getchannel("S").histogram()
    return sum(saturation[90:]) / sum(saturation)
