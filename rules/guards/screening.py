"""What the guards make of a mail."""

from dataclasses import dataclass, field

from rules.document import Span
from rules.record import Flag


@dataclass
class Screening:
    flags: list[Flag] = field(default_factory=list)
    tainted: list[Span] = field(default_factory=list)  # Text that no value may rest on.
