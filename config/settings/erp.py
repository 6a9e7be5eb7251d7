"""The ERP that verified records go to."""

from config.settings.base import Group


class ErpSettings(Group):
    kind: str
