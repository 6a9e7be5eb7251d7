"""Whether text can be seen on its background."""

Colour = tuple[int, int, int]
WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)


def from_hex(code: str | None) -> Colour | None:
    """Read RRGGBB, #RRGGBB or AARRGGBB. Words such as "auto" give None."""
    try:
        red, green, blue = bytes.fromhex((code or "")[-6:])
    except ValueError:
        return None
    return red, green, blue


def blends(ink: Colour | None, ground: Colour | None) -> bool:
    """Automatic ink (None) always shows, and no ground means white paper."""
    return ink is not None and all(abs(a - b) <= 16 for a, b in zip(ink, ground or WHITE, strict=True))
