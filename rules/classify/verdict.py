"""What a mail was taken for."""

from dataclasses import dataclass

from rules.record import Flag


@dataclass(frozen=True)
class Verdict:
    """Mail of the kind `other` is ignored, unless it has a hold."""

    kind: str
    intent: str
    hold: Flag | None = None

    @property
    def unsure(self) -> bool:
        return self.hold is not None and self.hold.code == "kind_unsure"


def held(kind: str, intent: str, message: str, code: str = "kind_unsure") -> Verdict:
    return Verdict(kind, intent, Flag(code=code, message=message))
