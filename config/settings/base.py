"""What all groups of settings share."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict
from pydantic_settings import NoDecode


def _split(value: object) -> object:
    return [word.strip() for word in value.split(",") if word.strip()] if isinstance(value, str) else value


CommaList = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Security = Literal["tls", "starttls", "none"]


class Group(BaseModel):
    """A table of the settings file. A misspelt key is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)
