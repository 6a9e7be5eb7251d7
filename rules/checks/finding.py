"""One way of reading a proposed value into the mail, and what speaks against it."""

from dataclasses import dataclass, field

from rules.document import Span
from rules.mentions.tokens import Token


@dataclass(eq=False)
class Finding:
    quote: Span | None
    span: Span | None = None  # The value's own words.
    token: Token | None = None
    normalized: str | list[str] | None = None
    key: str = ""  # Compares with the keys of facts.
    faults: list[str] = field(default_factory=list)  # The text provably does not say this.
    doubts: list[str] = field(default_factory=list)
    supported: bool = False  # The scanner reads the same thing here.
    anchored: bool = False
