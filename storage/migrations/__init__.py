"""The Alembic chain. Each file in `versions` is named after its revision."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from config.errors import SettingsError

FOLDER = Path(__file__).parent
REVISIONS = sorted(path.stem for path in FOLDER.glob("versions/[0-9]*.py"))
_UPGRADE_LOCK = 0x71756F7465


def is_current(connection: Connection) -> bool:
    """Answers without Alembic, which takes longer to import than most commands take to run."""
    if not inspect(connection).has_table("alembic_version"):
        return False
    revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision not in (None, *REVISIONS):
        raise SettingsError(f"The database is from a newer Quoteproof (revision {revision}). Upgrade this one.")
    return bool(revision == REVISIONS[-1])


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name == "postgresql":
        # Workers that start together take turns.
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _UPGRADE_LOCK})
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
