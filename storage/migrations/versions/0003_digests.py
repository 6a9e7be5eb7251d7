"""Digests and alerts."""

revision = "0003_digests"
down_revision = "0002_review"


def upgrade() -> None:
    pass
