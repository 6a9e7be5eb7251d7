"""Who the user is, and how strictly their mail is judged."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from config.settings.base import CommaList, Group

Probability = Annotated[float, Field(ge=0, le=1)]


class DeskSettings(Group):
    own_domains: CommaList = Field(default=[], description="Your own mail domains. Default: those a mail was sent to.")
    mail_servers: CommaList = Field(default=[], description="Names your own servers use in Authentication-Results.")
    date_order: Literal["dmy", "mdy"] | None = Field(default=None, description="For 03/04 when a mail gives no clue.")
    second_reader: bool = Field(default=True, description="Check the built-in reader with the trained one.")
    review_threshold: Probability = 0.5
    field_thresholds: dict[str, Probability] = {}
    schemas: Path | None = Field(default=None, description="A folder of your own schema files.")
