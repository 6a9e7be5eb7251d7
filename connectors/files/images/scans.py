"""Decides which pictures need OCR, and says why when one cannot have it."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from itertools import islice

from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from config.settings.limits import LimitSettings
from connectors.files.errors import Unreadable, past_limit
from connectors.files.images import ink, ocr
from connectors.files.layout.lines import Layer, Rect, has_digit
from connectors.files.layout.pages import Pages
from rules.document import Part

FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "BMP", "WEBP")
MAX_MEGAPIXELS = 80
SECONDS_PER_SCAN = 8  # What one core needs for a full page, with room to spare.


class Scans:
    """The OCR work of one file. After the first picture that cannot be read, `problem` says why."""

    def __init__(self, limits: LimitSettings) -> None:
        self.problem: str | None = None
        self._limits = limits
        self._allowed = max(int(limits.parse_seconds // SECONDS_PER_SCAN), 1)
        self._done = 0

    def expect(self, count: int) -> None:
        """Refuses at once what could not be read in time."""
        if count > self._allowed and self._limits.ocr and ocr.installed():
            self.problem = f"it has more than {self._allowed} scanned pages or pictures (limits.parse_seconds)"

    def page(self, image: Image.Image, what: str) -> list[Layer]:
        """A scanned page, which is there to be read unless it is blank."""
        if ink.is_blank(image) or (layer := self._recognise(image, what)) is None:
            return []
        if not layer.words:
            self.problem = f"{what}, and OCR finds no text in it"
        return [layer]

    def picture(self, image: Image.Image, what: str, region: Rect = (0, 0, 1, 1)) -> list[Layer]:
        """A picture, or a region of one, that may as well be a logo or a photo of a part."""
        x, y, right, bottom = (min(max(edge, 0), 1) for edge in region)
        crop = image.crop(
            (int(x * image.width), int(y * image.height), int(right * image.width), int(bottom * image.height))
        )
        if not ink.may_hold_text(crop) or (layer := self._recognise(crop, what)) is None:
            return []
        if len(layer.words) < 12 and not any(has_digit(word.text) for word in layer.words):
            return []  # A name and a slogan.

        def place(rect: Rect) -> Rect:
            a, b, c, d = layer.place(rect)
            return x + a * (right - x), y + b * (bottom - y), x + c * (right - x), y + d * (bottom - y)

        return [replace(layer, place=place)]

    def _recognise(self, image: Image.Image, what: str) -> Layer | None:
        self.expect(self._done + 1)
        if self.problem:
            return None
        if not self._limits.ocr:
            self.problem = f"{what}, and OCR is switched off; set limits.ocr to true"
        elif not ocr.installed():
            self.problem = f"{what}, and OCR is not installed; install the extra quoteproof[ocr]"
        else:
            self._done += 1
            return ocr.recognise(image)
        return None


def read(data: bytes, limits: LimitSettings) -> list[Part]:
    scans = Scans(limits)
    return _checked(_parts(data, "it is a picture that may hold text", scans, limits), scans)


def read_pasted(pictures: list[bytes], limits: LimitSettings) -> list[Part]:
    """The pictures inside a document or workbook."""
    scans, parts = Scans(limits), []
    for data in dict.fromkeys(pictures):
        try:
            parts += _parts(data, "a picture in it may hold text", scans, limits)
        except UnidentifiedImageError:
            # Office pastes cells as a metafile, which cannot be drawn here. So are logos, but without text records.
            if ink.metafile_has_text(data):
                scans.problem = "a picture in it holds text as a Windows metafile, which is not supported"
    # Boxes would be taken for places in the document, which has no pages to show.
    return _checked([replace(part, boxes=[], page_starts=[]) for part in parts], scans)


def _checked(parts: list[Part], scans: Scans) -> list[Part]:
    if scans.problem:
        raise Unreadable(scans.problem, parts)
    return parts


def _parts(data: bytes, what: str, scans: Scans, limits: LimitSettings) -> list[Part]:
    pages = Pages()
    for frame in _frames(data, scans, limits):
        pages.add(scans.picture(frame, what))
        if scans.problem:
            break
    part = pages.part("image", ocr=True)
    return [part] if part.text.strip() else []


def _frames(data: bytes, scans: Scans, limits: LimitSettings) -> Iterator[Image.Image]:
    """The pages of a TIFF, or the first frame of anything else, upright and on white."""
    too_large = Unreadable(f"it is a picture of more than {MAX_MEGAPIXELS} megapixels")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow warns of odd metadata and of sizes that are refused below.
        try:
            source = Image.open(BytesIO(data), formats=FORMATS)
        except Image.DecompressionBombError:
            raise too_large from None
        count = getattr(source, "n_frames", 1) if source.format == "TIFF" else 1
    if count > limits.pages:
        raise past_limit(limits.pages, "pages", "pages")
    scans.expect(count)
    for frame in islice(ImageSequence.Iterator(source), count):
        if frame.width * frame.height > MAX_MEGAPIXELS * 1_000_000:
            raise too_large
        frame.draft("RGB", (2000, 2000))
        upright = ImageOps.exif_transpose(frame)
        if upright.has_transparency_data:
            layered = upright.convert("RGBA")
            upright = Image.new("RGB", layered.size, "white")
            upright.paste(layered, mask=layered)
        yield upright.convert("RGB")
