"""One page: its words with what is hidden or struck, its form entries, and what only OCR can read."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from itertools import groupby
from math import ceil, floor
from typing import Any

from PIL.Image import Image

from connectors.files.colours import WHITE, blends
from connectors.files.layout.lines import Layer, Rect, Rule, Word, lines_of, merged_rules
from connectors.files.pdf.annotations import Annotations, Entry, in_grid, label_for
from connectors.files.pdf.drawings import THIN, Drawings
from connectors.files.pdf.frames import Frame, View
from connectors.files.pdf.glyphs import Glyphs, readable, words_by_angle
from rules.document import Zone

TINY = 2.5  # Points.
STAMP = 200  # Characters that a scanner or fax may print over a scan.
WHOLE: Rect = (0, 0, 1, 1)


class Page:
    def __init__(self, page: Any, form: Any) -> None:
        self.source = page
        self.view = View(page)
        self._drawings = Drawings.of(page)
        self._annotations = Annotations.of(page, form)
        with closing(page.get_textpage()) as textpage:
            self._words = words_by_angle(textpage.raw)
        self._pictures = [self.view.fractions(rect) for rect in self._drawings.pictures]
        every = [glyphs for words in self._words.values() for glyphs in words]
        painted = "".join(glyphs.word.text for glyphs in every if not glyphs.pen.invisible)
        unpainted = sum(len(glyphs.edges) for glyphs in every if glyphs.pen.invisible)
        pictured = sum(map(_area, self._pictures)) > 0.5
        self.ocr_layer = pictured and len(painted) < min(unpainted, STAMP)
        self.garbled = sum(unicodedata.category(c) in ("Cc", "Co") or c == "\ufffd" for c in painted) > 0.3 * len(
            painted
        )
        # Text turned into outlines leaves nothing but curves.
        drawn = pictured or (not painted and self._drawings.segments > 500 and not self._annotations.fields)
        self.scanned = self.garbled or (drawn and len(painted) < STAMP and not self.ocr_layer)
        self.entries: list[Entry] = []
        self.layers = [] if self.garbled else self._layers()

    def pictures(self) -> list[Rect]:
        """Where OCR has to look, in fractions of the page. Letterheads and pictures behind text are left out."""
        if self.scanned or self.ocr_layer:
            return [WHOLE] * self.scanned
        large = [r for r in self._pictures if r[2] - r[0] > 0.25 and _area(r) > 0.01 and r[3] > 0.17 and r[1] < 0.85]
        places = [layer.place(w[1:5]) for layer in self.layers if large for w in layer.words if not w.zones]
        return [r for r in large if sum(r[0] < p[0] < r[2] and r[1] < p[1] < r[3] for p in places) < 5]

    def _layers(self) -> list[Layer]:
        angles = sorted(self._words, key=lambda angle: -len(self._words[angle])) or [self.view.degrees]
        layers = [self._layer(Frame(angle), self._words.get(angle, [])) for angle in angles]
        self._add_entries(layers[0], Frame(angles[0]))
        return layers

    def _layer(self, frame: Frame, words: list[Glyphs]) -> Layer:
        layer = Layer([], lambda rect: self.view.fractions(frame.rect(rect)))
        strokes = [frame.rect(rect) for rect in self._drawings.strokes]
        level = [Rule((top + bottom) / 2, left, right) for left, top, right, bottom in strokes if bottom - top <= THIN]
        upright = [
            Rule((left + right) / 2, top, bottom) for left, top, right, bottom in strokes if right - left <= THIN
        ]
        layer.horizontals = [rule for rule in merged_rules(level, 1) if rule.end - rule.start > 3]
        layer.verticals = [rule for rule in merged_rules(upright, THIN) if rule.end - rule.start > 6]
        marked = [frame.rect(rect) for rect in self._annotations.strikes]
        strikes = sorted(layer.horizontals + [Rule((r[1] + r[3]) / 2, r[0], r[2]) for r in marked])
        for glyphs in words:
            if self._hidden(glyphs, layer.place(glyphs.word[1:5])):
                layer.words.append(glyphs.word._replace(text=readable(glyphs.word.text), zones=(Zone.HIDDEN,)))
            else:
                layer.words += _struck(glyphs, strikes)
        return layer

    def _hidden(self, glyphs: Glyphs, place: Rect) -> bool:
        pen = glyphs.pen
        if pen.size < TINY or place[2] <= 0 or place[3] <= 0 or place[0] >= 1 or place[1] >= 1:
            return True
        if pen.invisible and not self.ocr_layer:
            return True
        pale = blends(pen.colour, WHITE) and not pen.invisible
        if not self._drawings.fills and not self._pictures:
            return pale
        # With shapes on the page, only the rendered page tells what lies under or over the word.
        width, height = self._shown.size
        box = floor(place[0] * width), floor(place[1] * height), ceil(place[2] * width), ceil(place[3] * height)
        patch = self._shown.crop((max(box[0], 0), max(box[1], 0), min(box[2], width), min(box[3], height)))
        colours: list[tuple[int, Any]] = patch.getcolors(patch.width * patch.height + 1) or []
        if not colours:
            return True
        ground = max(colours)[1]
        if all(blends(colour, ground) for _, colour in colours):
            return any(map(str.isalnum, glyphs.word.text))  # A full stop may be too small to leave a mark.
        return not pen.invisible and blends(pen.colour, ground) and max(colours)[0] > 0.55 * patch.width * patch.height

    @cached_property
    def _shown(self) -> Image:
        return render(self.source, min(1.2, 1600 / max(self.view.width, self.view.height)), annotations=False)

    def _add_entries(self, layer: Layer, frame: Frame) -> None:
        fields = sorted(self._annotations.fields, key=lambda entry: frame.rect(entry.rect)[1::-1])
        rects = [frame.rect(entry.rect) for entry in fields]
        lines = lines_of(word for word in layer.words if not word.zones) if fields else []
        for entry, rect, tabular in zip(fields, rects, in_grid(rects), strict=True):
            if entry.value and tabular and not entry.hidden:
                left, top, right, bottom = rect
                size = min(bottom - top, 10)
                layer.words.append(Word(entry.value, left + size / 3, top, right - size / 3, top + size))
            elif entry.value:
                self.entries.append(entry._replace(label=label_for(entry.label, rect, lines)))
        self.entries += self._annotations.comments


def render(page: Any, scale: float, *, annotations: bool = True) -> Image:
    with closing(page.render(scale=scale, draw_annots=annotations, may_draw_forms=annotations)) as bitmap:
        image: Image = bitmap.to_pil().convert("RGB")
    return image


def _area(rect: Rect) -> float:
    return max(min(rect[2], 1) - max(rect[0], 0), 0) * max(min(rect[3], 1) - max(rect[1], 0), 0)


def _struck(glyphs: Glyphs, rules: list[Rule]) -> Iterator[Word]:
    """The word, cut where a line through the middle of its letters begins or ends."""
    word, edges = glyphs.word, [*glyphs.edges, glyphs.word.right]
    high, low = word.top + 0.3 * word.size, word.top + 0.68 * word.size
    through = rules[bisect_left(rules, (high,)) : bisect_right(rules, (low,))]
    if not through:
        yield word if word.text.isascii() else word._replace(text=readable(word.text))
        return

    def crossed(at: int) -> bool:
        return any(rule.start < (edges[at] + edges[at + 1]) / 2 < rule.end for rule in through)

    for struck, group in groupby(range(len(word.text)), key=crossed):
        letters = list(group)
        start, end = letters[0], letters[-1] + 1
        text, zones = readable(word.text[start:end]), (Zone.STRUCK,) * struck
        yield word._replace(text=text, left=edges[start], right=edges[end], zones=zones, glued=word.glued or start > 0)
