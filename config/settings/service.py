"""Running unattended."""

from typing import Literal

from pydantic import Field, PositiveFloat

from config.settings.base import Group


class ServiceSettings(Group):
    retention_days: int | None = Field(default=None, gt=0, le=36_500, description="Delete mail content after this.")
    unread_minutes: PositiveFloat = Field(default=15, description="Health fails once a poll is this much overdue.")
    log_format: Literal["text", "json"] | None = Field(default=None, description="Default: text on a terminal.")
    log_level: Literal["debug", "info", "warning", "error"] = "info"
