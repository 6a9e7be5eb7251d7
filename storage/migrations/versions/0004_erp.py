"""The outbox, and the local copy of the ERP's customers and items."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004_erp"
down_revision = "0003_digests"


def _table(name: str, key: list[str], /, *more: Any, **required: Any) -> None:
    columns = [sa.Column(column, kind, nullable=False, autoincrement=False) for column, kind in required.items()]
    op.create_table(name, *columns, *more, sa.PrimaryKeyConstraint(*key, name=f"pk_{name}"))


def _texts(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, sa.Text)


def upgrade() -> None:
    _table(
        "pushes",
        ["record_id"],
        sa.ForeignKeyConstraint(["record_id"], ["records.id"], name="fk_pushes_record_id"),
        record_id=sa.Integer,
        request_id=sa.Integer,
        attempts=sa.Integer,
        due_at=sa.DateTime,
        changed_at=sa.DateTime,
        **_texts("key", "state", "message", "reference", "link"),
    )
    op.create_index("ix_pushes_state_due_at", "pushes", ["state", "due_at"])
    op.create_index("ix_pushes_request_id", "pushes", ["request_id"])
    hashes = _texts("content_hash", "lines_hash", "trail")
    _table("delivered", ["request_id"], request_id=sa.Integer, record_id=sa.Integer, **hashes)
    op.create_index("ix_delivered_record_id", "delivered", ["record_id"])
    moments = [sa.Column(name, sa.DateTime) for name in ("synced_at", "sync_failed_at", "paused_until")]
    _table("erp_status", ["source"], *moments, sa.Column("sync_error", sa.Text), source=sa.Text)
    _table("erp_customers", ["id"], **_texts("id", "name", "code", "words"))
    _table("erp_addresses", ["address", "customer_id"], **_texts("address", "customer_id"))
    _table("erp_items", ["id"], **_texts("id", "code", "name", "unit", "unit_id", "normal", "words"))
    op.create_index("ix_erp_items_normal", "erp_items", ["normal"])
    ids = _texts("customer_id", "item_id", "unit_id")
    _table("erp_history", [*ids, "pushed"], **ids, pushed=sa.Boolean, least=sa.Double, most=sa.Double)
    _table("erp_choices", ["scope", "question"], **_texts("scope", "question", "answer", "name"))
