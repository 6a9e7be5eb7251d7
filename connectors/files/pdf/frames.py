"""Coordinates. PDF space grows upwards, and both a page and the text on it may be turned."""

from math import cos, radians, sin
from typing import Any

from connectors.files.layout.lines import Rect


class Frame:
    """Space as seen by text that runs at this angle: x along the line, y down to the next line."""

    def __init__(self, degrees: int) -> None:
        self.cos, self.sin = round(cos(radians(degrees)), 9), round(sin(radians(degrees)), 9)

    def point(self, x: float, y: float) -> tuple[float, float]:
        """A reflection, so it also maps back."""
        return x * self.cos + y * self.sin, x * self.sin - y * self.cos

    def rect(self, rect: Rect) -> Rect:
        x0, y0, x1, y1 = rect
        if not self.sin and self.cos > 0:
            return min(x0, x1), -max(y0, y1), max(x0, x1), -min(y0, y1)
        xs, ys = zip(self.point(x0, y0), self.point(x0, y1), self.point(x1, y0), self.point(x1, y1), strict=True)
        return min(xs), min(ys), max(xs), max(ys)


class View:
    """The page as a viewer shows it: cropped and turned."""

    def __init__(self, page: Any) -> None:
        self.degrees: int = page.get_rotation()
        self._frame = Frame(self.degrees)
        self._left, self._top, right, bottom = self._frame.rect(page.get_bbox())
        self.width, self.height = right - self._left, bottom - self._top

    def fractions(self, rect: Rect) -> Rect:
        left, top, right, bottom = self._frame.rect(rect)
        x, y = self._left, self._top
        return (left - x) / self.width, (top - y) / self.height, (right - x) / self.width, (bottom - y) / self.height
