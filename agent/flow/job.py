"""What goes into the flow, what its steps share, and what comes out."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from config.errors import ServiceError
from rules.analysis import Analysis
from rules.classify import Verdict
from rules.document import Document
from rules.guards import Screening
from rules.record import Flag, Proposal, Result
from rules.thread import Earlier

Answers = list[dict[str, Any]]


class Context(Protocol):
    """What only the keeper of stored mail knows."""

    def earlier(self, keys: list[str]) -> Earlier | None:
        """The latest version of the request that one of these link keys names, strongest key first."""

    def may_spend(self) -> bool:
        """Whether today's token budget allows another mail to go to the model."""


class Wait(ServiceError):
    """Nothing is wrong with the mail, but it cannot be read now: the model is down or the budget is spent."""

    retry_after: float

    def __init__(
        self, retry_after: float, message: str = "The model is not available.", *, budget: bool = False, tokens: int = 0
    ) -> None:
        super().__init__(message, retry_after=retry_after)
        self.budget = budget
        self.tokens = tokens  # Spent on this mail before the model failed.


@dataclass
class Outcome:
    document: Document
    result: Result
    answers: Answers  # What the model said, for a later replay. Empty if it was not asked.
    earlier: int | None  # The stored mail of which this is a new version.
    keys: list[str]
    tokens: int


@dataclass
class Job:
    """One mail on its way through the steps. Each step fills in what the later ones need."""

    raw: bytes
    source: str
    context: Context | None = None
    forced_kind: str | None = None
    recorded: Answers | None = None

    document: Document = field(init=False)
    screening: Screening = field(init=False)
    analysis: Analysis = field(init=False)
    verdict: Verdict = field(init=False)
    proposal: Proposal = field(init=False)

    ruled_out: bool = False
    reader: str = "built-in"
    flags: list[Flag] = field(default_factory=list)  # Raised before there is a result to put them on.
    answers: Answers = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    earlier: Earlier | None = None
    follows: int | None = None
    result: Result | None = None

    def __post_init__(self) -> None:
        # A file name in another encoding arrives with surrogates, which JSON and databases refuse.
        self.source = self.source.encode(errors="replace").decode()
