"""The outbox."""

revision = "0004_erp"
down_revision = "0003_digests"


def upgrade() -> None:
    pass
