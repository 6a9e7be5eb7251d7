"""Tries each service in the settings, and says how to mend the ones that fail."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from agent.digest.content import time
from agent.service.desk import Desk
from agent.setup.probes import try_mailbox, try_smtp
from config.cron import next_time
from config.errors import QuoteproofError
from config.schema import load_schemas
from config.settings import Settings, settings_path
from connectors.network import Fault
from storage.database import Database
from storage.models.base import now

LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Finding(NamedTuple):
    state: Literal["ok", "note", "off", "FAIL"]
    name: str
    detail: str
    mend: str = ""


def examine(settings: Settings) -> Iterator[Finding]:
    """One failure never hides the next."""
    yield _file()
    schemas = _try(
        "Schemas", "Mend that file, or check desk.schemas.", lambda: ", ".join(load_schemas(settings.desk.schemas))
    )
    mend = "Check database_url or data_dir: a folder that you may write to, or a PostgreSQL server that runs."
    database = _try("Database", mend, partial(_database, settings))
    yield from (schemas, database)

    for mailbox in settings.all_mailboxes:
        yield _try("Mailbox", "Try again.", partial(try_mailbox, mailbox, settings.data_dir))
    if not settings.all_mailboxes:
        yield Finding("off", "Mailbox", "None is set. `quoteproof init` connects one.")
    yield from _outgoing(settings)
    for server in (*settings.all_mailboxes, settings.smtp):
        if server and server.security == "none" and server.host not in LOOPBACK:
            yield Finding(
                "note", "Security", f"Mail travels unencrypted to {server.host}.", "Set security to tls or starttls."
            )

    if settings.model:
        mend = "Check model.base_url (it usually ends in /v1), model.name and model.api_key."
        yield _try("Model", mend, partial(_model, settings))
    else:
        yield Finding("off", "Model", "None is set, so the built-in reader is used.")
    if not settings.erp:
        yield Finding("off", "ERP", "None is set. `quoteproof export` prints the records.")
    elif schemas.state == database.state == "ok":
        yield _try("ERP", "Check the erp settings, and the rights of its user.", partial(_erp, settings))
    else:
        yield Finding("note", "ERP", "Not tried, since it needs the schemas and the database.")


def _try(name: str, mend: str, probe: Callable[[], str]) -> Finding:
    try:
        return Finding("ok", name, probe())
    except QuoteproofError as error:
        return Finding("FAIL", name, str(error), error.mend if isinstance(error, Fault) else mend)


def _file() -> Finding:
    path = settings_path()
    if not path.exists():
        return Finding("ok", "Settings", f"From the environment and defaults, since there is no {path}.")
    secret = any(word in path.read_bytes() for word in (b"password", b"secret", b"api_key"))
    if secret and os.name == "posix" and path.stat().st_mode & 0o007:
        return Finding("note", "Settings", f"{path} holds secrets that anyone here can read.", f"Run: chmod 600 {path}")
    return Finding("ok", "Settings", str(path))


def _database(settings: Settings) -> str:
    database = Database(settings.database)
    try:
        with database.transaction():
            return f"{'SQLite' if database.is_sqlite else 'PostgreSQL'}, {database.url.database}"
    finally:
        database.close()


def _outgoing(settings: Settings) -> Iterator[Finding]:
    server, digest = settings.smtp, settings.digest
    if not server:
        if digest.to:
            yield Finding(
                "FAIL", "SMTP", "digest.to is set, but no server to send through.", "Set smtp.host and smtp.sender."
            )
        else:
            yield Finding("off", "SMTP", "None is set, so no digests or alerts are sent.")
        return
    yield _try("SMTP", "Try again.", partial(try_smtp, server, settings.data_dir, digest.to))
    if not digest.to:
        yield Finding("FAIL", "Digest", "Nobody gets digests or alerts.", "Set digest.to.")
    elif not (due := next_time(digest.cron, settings.timezone.key, now())):
        yield Finding("FAIL", "Digest", f"The schedule {digest.cron} never comes round.", "Check digest.cron.")
    else:
        when = f"{time(due.astimezone(settings.timezone))} ({settings.timezone.key})"
        yield Finding("ok", "Digest", f"To {', '.join(digest.to)}, next on {when}.")
        if urlsplit(settings.web.url).hostname in (*LOOPBACK, "0.0.0.0"):
            detail = f"Its links lead to {settings.web.url}, which opens only on this machine."
            yield Finding("note", "Digest", detail, "If others read it, set web.public_url.")


def _model(settings: Settings) -> str:
    from connectors import model

    assert settings.model
    model.check(settings.model)
    return f"{settings.model.name} answers."


def _erp(settings: Settings) -> str:
    from agent import erp

    with Desk(settings) as desk:
        return erp.check(desk)
