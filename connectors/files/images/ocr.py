"""Words from a picture, by RapidOCR. Its models come in its package, so nothing is fetched."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec
from math import atan2, cos, degrees, dist, radians, sin
from statistics import median
from typing import Any, NamedTuple

from PIL import Image, ImageOps

from connectors.files.images import ink
from connectors.files.layout.lines import Layer, Rect, Rule, Word, merged_rules

Point = tuple[float, float]
SIZE = 1900
MARGIN = 24
LEAST_SCORE = 0.5
SURE_SCORE = 0.9


class Text(NamedTuple):
    """One stretch of print. Corners run clockwise from the top left."""

    text: str
    score: float
    corners: list[Point]
    pieces: list[tuple[str, list[Point]]]

    @property
    def width(self) -> float:
        return dist(self.corners[0], self.corners[1])

    @property
    def height(self) -> float:
        return dist(self.corners[0], self.corners[3])


def installed() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reports to Microsoft unless this is set before its import.
    from rapidocr import RapidOCR

    # The per-line flip is off because it turns a lone 6 into a 9; whole pages are turned below instead.
    settings = {"use_cls": False, "return_word_box": True, "text_score": 0, "log_level": "critical"}
    return RapidOCR(params={f"Global.{name}": value for name, value in settings.items()} | {"Det.limit_side_len": 32})


def recognise(original: Image.Image) -> Layer:
    scale = min(SIZE / max(original.size), 2 if max(original.size) < SIZE / 2 else 1)
    image = original.resize((max(round(original.width * scale), 1), max(round(original.height * scale), 1)))
    # Text that touches the edge, as in a tight screenshot, is not found.
    canvas = ImageOps.expand(image, MARGIN, "white")
    turn, found = _upright(canvas)
    turned = canvas.rotate(turn, expand=True)
    slopes = [degrees(atan2(t.corners[1][1] - t.corners[0][1], t.width)) for t in found if t.width > 5 * t.height]
    skew = median(slopes) if slopes else 0

    def level(point: Point) -> Point:
        return _rotated(point, skew, turned.size, turned.size)

    def place(rect: Rect) -> Rect:
        corners = [_rotated((x, y), -skew - turn, turned.size, canvas.size) for x in rect[::2] for y in rect[1::2]]
        xs, ys = [(x - MARGIN) / image.width for x, _ in corners], [(y - MARGIN) / image.height for _, y in corners]
        return min(xs), min(ys), max(xs), max(ys)

    texts = [text for text in found if text.score >= LEAST_SCORE]
    if not texts:
        return Layer([], place)
    usual = median(text.height for text in texts)
    straight = turned.rotate(skew, Image.Resampling.BILINEAR, fillcolor="white")
    return Layer(
        [word for text in texts for word in _words(text, usual, level)],
        place,
        verticals=_rules(straight.transpose(Image.Transpose.TRANSPOSE), 1.6 * usual, usual),
        horizontals=_rules(straight, 4 * usual, usual),
    )


def _upright(image: Image.Image) -> tuple[int, list[Text]]:
    """The anticlockwise turn at which the page reads best, and what it says then."""
    tries = {0: _texts(image)}
    sideways = sum(text.height - text.width for text in tries[0]) > 0
    for turn in (90, 270) if sideways else (0, 180):
        if turn not in tries:
            tries[turn] = _texts(image.rotate(turn, expand=True))
        if not tries[turn] or _score(tries[turn]) > SURE_SCORE:
            return turn, tries[turn]
    return max((pair for pair in tries.items() if bool(pair[0] % 180) == sideways), key=lambda pair: _score(pair[1]))


def _score(texts: list[Text]) -> float:
    return sum(text.score * text.width for text in texts) / (sum(text.width for text in texts) or 1)


def _texts(image: Image.Image) -> list[Text]:
    result = _engine()(image)
    if not getattr(result, "txts", None):
        return []
    pieces = result.word_results if len(result.word_results) == len(result.txts) else [()] * len(result.txts)
    return [
        Text(text, score, corners.tolist(), [(piece[0], piece[2]) for piece in found if isinstance(piece, tuple)])
        for text, score, corners, found in zip(result.txts, result.scores, result.boxes, pieces, strict=True)
    ]


def _words(text: Text, usual: float, level: Callable[[Point], Point]) -> Iterator[Word]:
    # Boxes are padded, and vary with the letters in them far more than the print does.
    size = 0.75 * (usual if 0.6 < text.height / usual < 1.5 else text.height)
    middle = sum(level(corner)[1] for corner in text.corners) / 4
    whole = "".join(piece for piece, _ in text.pieces) == "".join(text.text.split())
    at, right = 0, 0.0
    for piece, corners in text.pieces if whole else [(text.text.strip(), text.corners)]:
        xs = [level(corner)[0] for corner in corners]
        start = text.text.index(piece, at) if piece in text.text[at:] else at
        left = max(min(xs) - size / 2, min(right, min(xs))) if at else min(xs)  # Its boxes overstate the spaces.
        right = max(xs)
        word = Word(piece, left, middle - size / 2, right, middle + size / 2)
        yield word._replace(spaced=at > 0, glued=0 < at == start)
        at = start + len(piece)


def _rules(image: Image.Image, shortest: float, usual: float) -> list[Rule]:
    return merged_rules((Rule(*run) for run in ink.rules(image, round(shortest))), usual / 5)


def _rotated(point: Point, turn: float, before: tuple[int, int], after: tuple[int, int]) -> Point:
    """Where a point goes when a picture is turned anticlockwise about its centre."""
    x, y, angle = point[0] - before[0] / 2, point[1] - before[1] / 2, radians(turn)
    return after[0] / 2 + x * cos(angle) + y * sin(angle), after[1] / 2 - x * sin(angle) + y * cos(angle)
