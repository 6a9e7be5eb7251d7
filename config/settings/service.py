"""Running unattended."""

from pydantic import PositiveInt

from config.settings.base import Group


class ServiceSettings(Group):
    retention_days: PositiveInt | None = None
