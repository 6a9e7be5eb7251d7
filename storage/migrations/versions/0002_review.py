"""Accounts and corrections."""

revision = "0002_review"
down_revision = "0001_mail"


def upgrade() -> None:
    pass
