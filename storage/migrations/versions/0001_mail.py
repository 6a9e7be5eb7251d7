"""Mail, records, search, the audit trail and health."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001_mail"
down_revision = None


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _optional(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name, kind in types.items()]


def _message_id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, sa.ForeignKey("messages.id"), primary_key=True)


def _index(table: str, *columns: str, unique: bool = False) -> None:
    op.create_index(f"ix_{table}_{'_'.join(columns)}", table, list(columns), unique=unique)


def upgrade() -> None:
    _mail()
    _records()
    _operation()
    if op.get_bind().dialect.name == "sqlite":
        _sqlite()
    else:
        _postgresql()


def _mail() -> None:
    op.create_table(
        "messages",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(fingerprint=sa.Text, sha256=sa.Text, size=sa.BigInteger, source=sa.Text, sender=sa.Text),
        *_required(subject=sa.Text, received_at=sa.DateTime, stored_at=sa.DateTime, stage=sa.Text),
        *_required(sender_domain=sa.Text, ordered_at=sa.DateTime, due_at=sa.DateTime),
        *_required(attempts=sa.Integer, refusals=sa.Integer, partial=sa.Boolean),
        *_optional(sent_at=sa.DateTime, after_id=sa.Integer),
        *_optional(message_id=sa.Text, worker=sa.Text, cause=sa.Text, forced_kind=sa.Text, purged_at=sa.DateTime),
        sa.UniqueConstraint("fingerprint"),
    )
    _index("messages", "stage", "ordered_at", "id")
    _index("messages", "purged_at", "stored_at")
    op.create_table("originals", _message_id(), *_required(raw=sa.LargeBinary))
    op.create_table("documents", _message_id(), *_required(compressed=sa.LargeBinary))
    op.create_table("answers", _message_id(), *_required(answers=sa.JSON))
    op.create_table(
        "cursors",
        *_required(mailbox=sa.Text, folder=sa.Text, uidvalidity=sa.BigInteger, uid=sa.BigInteger),
        *_optional(since=sa.Date),
        sa.PrimaryKeyConstraint("mailbox", "folder"),
    )


def _records() -> None:
    op.create_table(
        "records",
        _message_id(),
        *_required(request_id=sa.Integer, state=sa.Text, version=sa.Integer, kind=sa.Text, intent=sa.Text),
        *_required(route=sa.Text, reason=sa.Text, received_at=sa.DateTime, urgency=sa.Date, sender=sa.Text),
        *_required(party=sa.Text, subject=sa.Text, lines=sa.Integer, number=sa.Integer),
        *_optional(earlier_id=sa.Integer, superseded_from=sa.Text, decided_at=sa.DateTime, decided_by=sa.Text),
        *_optional(reason_code=sa.Text, buyer=sa.Text, reference=sa.Text, respond_by=sa.Date, etd=sa.Date, eta=sa.Date),
        # Last, so that SQLite reads a list's columns without walking through them.
        *_required(machine_json=sa.Text),
        *_optional(corrected_json=sa.Text),
    )
    _index("records", "state", "urgency", "id")
    _index("records", "state", "reason_code", "urgency", "id")
    _index("records", "state", "kind", "urgency", "id")
    _index("records", "state", "id")
    _index("records", "kind", "state", "id")
    _index("records", "request_id", "number", unique=True)
    _index("records", "received_at")
    _index("records", "respond_by")
    op.create_table(
        "links",
        *_required(key=sa.Text, record_id=sa.Integer),
        sa.PrimaryKeyConstraint("key"),
        sqlite_with_rowid=False,
    )


def _operation() -> None:
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(at=sa.DateTime, actor=sa.Text, action=sa.Text, detail=sa.JSON),
        *_optional(record_id=sa.Integer),
    )
    _index("audit", "record_id")
    op.create_table(
        "health",
        *_required(kind=sa.Text, name=sa.Text, checked_at=sa.DateTime, failures=sa.Integer, permanent=sa.Boolean),
        *_optional(ok_at=sa.DateTime, failing_since=sa.DateTime, error=sa.Text),
        sa.PrimaryKeyConstraint("kind", "name"),
    )
    op.create_table("usage", sa.Column("day", sa.Date, primary_key=True), *_required(tokens=sa.BigInteger))


def _sqlite() -> None:
    op.execute("CREATE VIRTUAL TABLE search USING fts5(words, tokenize=ascii, detail=none, columnsize=0)")
    for verb in ("update", "delete"):
        op.execute(
            f"CREATE TRIGGER audit_no_{verb} BEFORE {verb} ON audit "
            "BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END"
        )


def _postgresql() -> None:
    op.execute("CREATE TABLE search (rowid integer PRIMARY KEY, words text NOT NULL)")
    op.execute(
        "CREATE INDEX ix_search_words ON search USING gin (string_to_array(words, ' ')) "
        "WITH (gin_pending_list_limit = 64)"
    )
    op.execute(
        "CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "RAISE integrity_constraint_violation USING MESSAGE = 'the audit trail is append-only'; END $$"
    )
    op.execute(
        "CREATE TRIGGER audit_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit "
        "FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse()"
    )
