"""The questions of `quoteproof init`. After a failed test they come again, with the last answers as defaults."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import typer
from pydantic import ValidationError
from tzlocal import get_localzone_name

from agent.setup import settings_file
from agent.setup.presets import PRESETS, Preset
from agent.setup.probes import try_mailbox, try_smtp
from config.settings import first_fault, settings_path
from config.settings.mailbox import MailboxSettings
from config.settings.outgoing import DigestSettings, SmtpSettings
from connectors import imap, oauth
from connectors.network import Fault, Untrusted

Table = dict[str, Any]

SECURITY = {"tls": "TLS", "starttls": "STARTTLS", "none": "None (only for a server on this machine)"}


def run() -> None:
    path = settings_path()
    saved = settings_file.read(path)
    data_dir = settings_file.data_dir(saved)
    if saved:
        typer.echo(f"{path} exists. This adds a mailbox or replaces the same one, and keeps your other settings.")
    preset = PRESETS[_choose("Where is the mailbox?", {name: each.title for name, each in PRESETS.items()})]
    if preset.hint:
        typer.echo(preset.hint)

    mailbox: Table = dict(preset.imap)
    works = _until_it_works(mailbox, lambda: _ask_mailbox(preset, mailbox), lambda: _test_login(mailbox, data_dir))
    mailbox = settings_file.earlier(saved, mailbox) | mailbox
    if works:
        _until_it_works(mailbox, lambda: _ask_folders(mailbox), lambda: _test_folders(mailbox, data_dir))
    else:
        _ask_folders(mailbox)
    answers: Table = {}
    if not saved.get("smtp") and typer.confirm("\nSend digests and alerts by mail?", default=True):
        smtp: Table = dict(preset.smtp)
        digest: Table = {}
        _until_it_works(
            smtp, lambda: _ask_smtp(preset, mailbox, smtp, digest), lambda: _test_smtp(smtp, digest, data_dir)
        )
        answers |= {"smtp": smtp, "digest": saved.get("digest", {}) | digest}
    if "timezone" not in saved:
        answers["timezone"] = typer.prompt("\nTime zone", default=_local_zone(), value_proc=_zone)

    settings_file.write(path, settings_file.with_mailbox(saved, mailbox) | answers)
    typer.echo(f"\nSaved {path}, readable only by you.")
    typer.echo("Next: `quoteproof user add NAME` makes an account for the review pages, and `quoteproof run` starts.")


def _until_it_works(table: Table, ask: Callable[[], None], test: Callable[[], str]) -> bool:
    """False if the user keeps answers that fail."""
    while True:
        ask()
        typer.echo("Testing...")
        try:
            typer.secho(f"Works. {test()}", fg="green")
            return True
        except ValidationError as error:
            typer.secho(f"Bad answer for {first_fault(error)}.", fg="red")
        except Fault as fault:
            typer.echo(f"{typer.style(str(fault), 'red')}\n{fault.mend}")
            if isinstance(fault, Untrusted):
                table.setdefault("ca_file", "")
            ways = {"again": "Change the answers", "keep": "Keep them anyway", "stop": "Stop, and save nothing"}
            if (way := _choose("What now?", ways)) == "keep":
                return False
            if way == "stop":
                raise typer.Exit(1) from None


def _ask_mailbox(preset: Preset, mailbox: Table) -> None:
    _ask(mailbox, "username", "Mailbox address" if preset.imap else "User name (often the address)")
    if not preset.imap:
        _ask_server(mailbox, "IMAP server", {"tls": 993, "starttls": 143, "none": 143}, "tls")
    _ask_authority(mailbox)
    way = _choose("How does Quoteproof sign in?", preset.ways)
    if way == "password":
        mailbox.pop("oauth", None)
        _ask_secret(mailbox, "password", preset.ways[way])
    else:
        mailbox.pop("password", None)
        _ask_oauth(way, mailbox.setdefault("oauth", dict(preset.oauth)), mailbox["username"])


def _ask_folders(mailbox: Table) -> None:
    folders = mailbox.get("folders", "INBOX")
    default = folders if isinstance(folders, str) else ", ".join(folders)
    if (answer := typer.prompt("\nFolders to read, separated by commas", default=default)) != default:
        mailbox["folders"] = [name.strip() for name in answer.split(",") if name.strip()]


def _ask_oauth(way: str, table: Table, username: str) -> None:
    if way == "client_file":
        _ask(table, "client_file", "The JSON file")
        table["client_file"] = _absolute(table["client_file"])
        return
    _ask(table, "tenant", "Directory (tenant) ID")
    _ask(table, "client_id", "Application (client) ID")
    if way == "app":
        table.pop("account", None)
        _ask_secret(table, "client_secret", "Client secret (its value, not its ID)")
    else:
        table.pop("client_secret", None)
        _ask(table, "account", "Who signs in (for a shared mailbox, a person with access)", username)


def _ask_smtp(preset: Preset, mailbox: Table, smtp: Table, digest: Table) -> None:
    user = mailbox["username"]
    own = mailbox.get("oauth", {}).get("account", user)  # A shared mailbox often may not use SMTP itself.
    _ask(digest, "to", "Who gets them, separated by commas", own if "@" in own else None)
    if preset.smtp:
        smtp |= {"sender": own} | {name: mailbox[name] for name in ("password", "oauth") if name in mailbox}
    else:
        _ask(smtp, "sender", "Sender address", user if "@" in user else None)
        smtp.setdefault("host", mailbox["host"].replace("imap.", "smtp.", 1))
        _ask_server(smtp, "SMTP server", {"tls": 465, "starttls": 587, "none": 25}, "starttls")
        ways = {"same": "As for the mailbox", "other": "Another user name and password", "none": "No login"}
        way = _choose("SMTP login", ways)
        for name in ("username", "password"):
            smtp.pop(name, None)
        if way == "same":
            smtp |= {"username": user, "password": mailbox["password"]}
        elif way == "other":
            _ask(smtp, "username", "User name")
            _ask_secret(smtp, "password", "Password")
    if "ca_file" in mailbox and smtp["host"] == mailbox["host"]:
        smtp.setdefault("ca_file", mailbox["ca_file"])
    _ask_authority(smtp)


def _ask_server(table: Table, title: str, ports: dict[str, int], usual: str) -> None:
    _ask(table, "host", title)
    before = table.get("security", usual)
    table["security"] = security = _choose("Encryption", SECURITY, before)
    port = table.get("port", ports[security]) if security == before else ports[security]
    table["port"] = typer.prompt("Port", default=port, type=int)


def _ask_authority(table: Table) -> None:
    """Asked only once a certificate has been refused."""
    if "ca_file" in table:
        _ask(table, "ca_file", "Certificate file of a private authority, or none", "none")
        if (answer := table.pop("ca_file")).lower() != "none":
            table["ca_file"] = _absolute(answer)


def _test_login(table: Table, data_dir: Path) -> str:
    mailbox = MailboxSettings(**table)
    if mailbox.oauth:
        oauth.sign_in(mailbox.oauth, mailbox.username, data_dir, mailbox.timeout_seconds, typer.echo)
    with imap.connect(mailbox, data_dir, retry=False):
        return f"Logged in to {mailbox.host}."


def _test_folders(table: Table, data_dir: Path) -> str:
    return try_mailbox(MailboxSettings(**table), data_dir)


def _test_smtp(smtp: Table, digest: Table, data_dir: Path) -> str:
    return try_smtp(SmtpSettings(**smtp), data_dir, DigestSettings(**digest).to)


def _ask(table: Table, name: str, question: str, default: str | None = None) -> None:
    table[name] = typer.prompt(question, default=table.get(name) or default).strip()


def _ask_secret(table: Table, name: str, question: str) -> None:
    note = " (Enter keeps it)" if name in table else ""
    table[name] = typer.prompt(question + note, default=table.get(name), hide_input=True, show_default=False)


def _choose(question: str, options: dict[str, str], default: str | None = None) -> str:
    names = list(options)
    if len(names) == 1:
        return names[0]
    typer.echo(f"\n{question}")
    for number, title in enumerate(options.values(), 1):
        typer.echo(f"  {number}  {title}")
    known = {name: name for name in names} | {str(number): name for number, name in enumerate(names, 1)}
    while True:
        answer = typer.prompt("Choice", default=str(names.index(default or names[0]) + 1))
        if choice := known.get(answer.strip().lower()):
            return choice
        typer.echo(f"Type a number from 1 to {len(names)}.")


def _absolute(answer: str) -> str:
    """The service will run from another folder. A file dragged into a terminal arrives in quotes."""
    return str(Path(answer.strip("'\"")).expanduser().resolve())


def _local_zone() -> str:
    return get_localzone_name() or "UTC"


def _zone(answer: str) -> str:
    if name := {name.lower(): name for name in available_timezones()}.get(answer.strip().lower().replace(" ", "_")):
        return name
    raise typer.BadParameter("Write it like Europe/Berlin or America/Chicago.")
