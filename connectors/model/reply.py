"""The parts of a chat completion that we use. Servers differ in the rest."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from pydantic import BaseModel, Field

Fault = Literal["refused", "cut_off", "too_long", "not_accepted", "malformed"]


class Call(TypedDict):
    """One HTTP request, as provenance records it."""

    status: int | None  # None if no answer came.
    seconds: float
    request: str
    response: str | None
    prompt_tokens: int
    completion_tokens: int
    estimated: bool  # The server reported no token use.


class Candidate(BaseModel):
    token: str
    logprob: float | None = None


class Token(Candidate):
    raw: list[int] | None = Field(default=None, alias="bytes")
    top_logprobs: list[Candidate] | None = None

    @property
    def data(self) -> bytes:
        """A token may be part of a character, which its text cannot show."""
        return self.token.encode() if self.raw is None else bytes(value % 256 for value in self.raw)


class _Logprobs(BaseModel):
    content: list[Token] | None = None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    @property
    def fault(self) -> Fault | None:
        if self.message.refusal or self.finish_reason == "content_filter":
            return "refused"
        return "cut_off" if self.finish_reason in ("length", "insufficient_system_resource", "error") else None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    system_fingerprint: str | None = None
    usage: _Usage | None = None


@dataclass
class Reply:
    calls: list[Call]
    parameters: dict[str, Any]
    fault: Fault | None = None
    content: str = ""
    tokens: list[Token] = field(default_factory=list)
    model: dict[str, str | None] | None = None
