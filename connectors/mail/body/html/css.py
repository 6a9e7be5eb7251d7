"""As much CSS as it takes to tell whether a reader of the mail sees a stretch of text."""

import colorsys
import re
from collections.abc import Iterator
from typing import NamedTuple

Colour = tuple[float, float, float, float]
Declarations = dict[str, str]

_WHITE: Colour = (255, 255, 255, 1)
_NAMED = {
    "black": "000000", "white": "ffffff", "window": "ffffff", "windowtext": "000000", "snow": "fffafa",
    "ivory": "fffff0", "ghostwhite": "f8f8ff", "whitesmoke": "f5f5f5", "floralwhite": "fffaf0", "azure": "f0ffff",
    "mintcream": "f5fffa", "seashell": "fff5ee", "aliceblue": "f0f8ff", "honeydew": "f0fff0", "red": "ff0000",
    "green": "008000", "blue": "0000ff", "yellow": "ffff00", "gray": "808080", "grey": "808080", "silver": "c0c0c0",
    "navy": "000080", "transparent": "00000000",
}  # fmt: skip
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "rem": 16, "vw": 10, "vh": 8}
_LENGTH = re.compile(r"([+-]?(?:\d{1,12}(?:\.\d{0,12})?|\.\d{1,12}))([a-z%]{0,4})")
_COLOUR = re.compile(r"(?:rgb|hsl)a?\([^()]{0,80}\)|#?\w+")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.S)
_ESCAPE = re.compile(r"\\([0-7][0-9a-f]|0{1,4}[0-7][0-9a-f]) ?|\\")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?[, ]{0,3}){4}\)|inset\((?:50|100)%\)|circle\(0")
_SHRUNK = re.compile(r"scale[xy]?\(0(?:\.0\d*)?[,)]|translate[xy]?\([^()]{0,20}-\d{4}")
_DEFAULTS = ("inherit", "initial", "unset", "currentcolor", "none", "auto")


class Look(NamedTuple):
    """What an element hands down to its children."""

    gone: bool = False  # Nothing inside can undo it.
    invisible: bool = False
    size: float = 16
    colour: Colour | str = (0, 0, 0, 1)  # A string is a colour that we cannot compute.
    background: Colour | str = _WHITE
    struck: bool = False
    preformatted: bool = False

    @property
    def hidden(self) -> bool:
        if self.gone or self.invisible or self.size < 4:
            return True
        if isinstance(self.colour, str):
            return self.colour == self.background
        if isinstance(self.background, str):
            return self.colour[3] < 0.1
        return max(abs(self.colour[i] - self.background[i]) for i in range(3)) * self.colour[3] < 20


def declarations(style: str) -> Declarations:
    """An important value is also kept under "!name", so that merging with `|` respects it."""
    style = _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else "", _COMMENT.sub("", style.lower()))
    found = {}
    for declaration in style.split(";"):
        name, colon, value = declaration.partition(":")
        value, important, _ = value.partition("!")
        if colon:
            name = "background" if name.strip() in ("background-color", "background") else name.strip()
            found[important + name] = value.strip()
    return found


def rules(sheet: str) -> Iterator[tuple[str, Declarations]]:
    """Selectors and their declarations."""
    heads: list[str] = []
    skipping = 0
    pieces = re.split(r"([{}])", _COMMENT.sub("", sheet))
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            heads.append(text.rpartition(";")[2].strip())
            skipping += is_conditional(heads[-1])
        elif heads:
            head = heads.pop()
            if not skipping and not head.startswith("@"):
                found = declarations(text)
                yield from ((selector.strip(), found) for selector in head.split(","))
            skipping -= is_conditional(head)


def specificity(selector: str) -> tuple[int, int]:
    return selector.count("#"), selector.count(".") + selector.count("[")


def apply(parent: Look, given: Declarations) -> Look:
    style = given | {name[1:]: value for name, value in given.items() if name[:1] == "!"}
    size = _length(style.get("font-size") or _font_size(style.get("font", "")), parent.size)
    size = parent.size if size is None or size < 0 else size
    background = _colour(style.get("background", ""))
    if "url(" in style.get("background-image", "") or "gradient(" in style.get("background-image", ""):
        background = "picture"
    if not background or (not isinstance(background, str) and background[3] < 0.1):
        background = parent.background
    visibility, spacing = style.get("visibility"), style.get("white-space")
    return Look(
        gone=parent.gone or _gone(style, size),
        invisible=visibility in ("hidden", "collapse") or (parent.invisible and visibility != "visible"),
        size=size,
        colour=_colour(style.get("-webkit-text-fill-color") or style.get("color", "")) or parent.colour,
        background=background,
        struck=parent.struck
        or "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", ""),
        preformatted=spacing.startswith(("pre", "break")) if spacing else parent.preformatted,
    )


def is_conditional(head: str) -> bool:
    """Whether an at-rule is for anything but an ordinary desktop screen."""
    head = head.lower()
    if not head.startswith("@") or head.startswith(("@supports", "@layer")):
        return False
    narrow = re.search(r"max-[a-z-]{5,12}: ?\d{1,3}(?!\d)|min-width: ?(?:[2-9]\d{3}|\d{5})", head)
    printed = "print" in head and not re.search("screen|all|not", head)
    return not head.startswith("@media") or bool(narrow) or printed or "dark" in head


def _gone(style: Declarations, size: float) -> bool:
    def at_most(limit: float, *names: str) -> bool:
        lengths = (_length(style[name], size) for name in names if name in style)
        return any(length is not None and length <= limit for length in lengths)

    opacity = _length(style.get("opacity", ""), 1)
    overflow = "".join(style.get(name, "") for name in ("overflow", "overflow-x", "overflow-y"))
    placed = style.get("position") in ("absolute", "fixed", "relative")
    return (
        style.get("display") == "none"
        or style.get("mso-hide") == "all"
        or ("override" in style.get("unicode-bidi", "") and style.get("direction") == "rtl")  # Drawn backwards.
        or (opacity is not None and opacity < 0.1)
        or (bool(overflow.replace("visible", "")) and at_most(1, "height", "max-height", "width", "max-width"))
        or at_most(-500, "text-indent", "margin-left", "margin-top")
        or (placed and at_most(-500, "left", "top", "right"))
        or (placed and any((_length(style.get(side, ""), size) or 0) > 3000 for side in ("left", "right")))
        or bool(_CLIPPED.search(style.get("clip", "") + style.get("clip-path", "")))
        or bool(_SHRUNK.search(style.get("transform", "")))
    )


def _font_size(shorthand: str) -> str:
    words = (word.partition("/")[0] for word in shorthand.split())
    return next((word for word in words if _LENGTH.fullmatch(word) and (word == "0" or not word.isdigit())), "")


def _length(value: str, relative_to: float) -> float | None:
    if value.endswith(("small", "medium", "large")):
        return 16
    match = _LENGTH.fullmatch(value)
    if not match:
        return None
    return float(match[1]) * {"em": relative_to, "%": relative_to / 100}.get(match[2], _PIXELS.get(match[2], 8))


def _colour(value: str) -> Colour | str | None:
    if "url(" in value or "gradient(" in value:
        return "picture"
    match = _COLOUR.search(value)
    if not match or match[0] in _DEFAULTS:
        return None
    word = _NAMED.get(match[0], match[0]).removeprefix("#")
    if re.fullmatch(r"[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8}", word):
        red, green, blue, alpha, *_ = bytes.fromhex((word if len(word) > 4 else re.sub("(.)", r"\1\1", word)) + "ff")
        return red, green, blue, alpha / 255
    numbers = [(float(number), unit == "%") for number, unit in _LENGTH.findall(word)]
    if "(" not in word or len(numbers) < 3:
        return word
    opacity = numbers[3][0] / (100 if numbers[3][1] else 1) if len(numbers) > 3 else 1
    if word.startswith("hsl"):
        rgb = [255 * x for x in colorsys.hls_to_rgb(numbers[0][0] / 360, numbers[2][0] / 100, numbers[1][0] / 100)]
    else:
        rgb = [min(255, number * 2.55 if percent else number) for number, percent in numbers]
    return rgb[0], rgb[1], rgb[2], opacity
