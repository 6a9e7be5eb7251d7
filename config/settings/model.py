"""An OpenAI-compatible model."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, field_validator, model_validator

from config.settings.base import Group

BUILT_IN_WORDINGS = 5


class ModelSettings(Group):
    base_url: str
    name: str
    api_key: SecretStr | None = None

    timeout: PositiveFloat = Field(default=120, description="Seconds to wait for one answer.")
    retries: int = Field(default=2, ge=0, le=10, description="Further tries after a failed call or a useless answer.")
    concurrency: PositiveInt = 4
    requests_per_minute: PositiveFloat | None = None
    daily_tokens: PositiveInt | None = None

    response_format: Literal["json_schema", "json_object", "text"] = "json_schema"
    temperature: Annotated[float, Field(ge=0, le=2)] | Literal["default"] = 0
    logprobs: bool = True
    max_tokens: PositiveInt = 4096
    max_tokens_name: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    extra: dict[str, Any] = Field(default={}, description="More members of the request, such as reasoning_effort.")

    piece_characters: int = Field(default=16_000, ge=1000, description="A longer mail is sent in several pieces.")
    max_pieces: PositiveInt = 40
    votes: PositiveInt = 1
    wordings: list[str] = Field(default=[], description="Your own wordings of the task, used before the built-in ones.")

    @field_validator("base_url")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
            raise ValueError("must start with http:// or https:// and name a host")
        return url

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("holds a character that no key has")
        return SecretStr(text) if text else None

    @field_validator("extra")
    @classmethod
    def _keeps_the_call_plain(cls, extra: dict[str, Any]) -> dict[str, Any]:
        if taken := sorted(extra.keys() & {"model", "messages", "tools", "functions", "stream", "response_format"}):
            raise ValueError(f"may not set {taken[0]}")
        return extra

    @model_validator(mode="after")
    def _has_enough_wordings(self) -> Self:
        if (lacking := self.votes - len(self.wordings) - BUILT_IN_WORDINGS) > 0:
            raise ValueError(f"votes = {self.votes} needs {lacking} more in wordings")
        return self
