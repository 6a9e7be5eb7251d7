"""`quoteproof list`, `show`, `retry` and `status`."""

import json
from datetime import date
from enum import StrEnum
from typing import Annotated

import typer

app = typer.Typer()

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MailId = Annotated[int, typer.Argument(metavar="ID", help="As `list` and `export` print it.")]
_RECORD_COLUMNS = ("id", "state", "kind", "route", "sender", "subject", "reason", "received_at", "respond_by")
_MAIL_COLUMNS = ("id", "sender", "subject", "cause", "received_at")


class Shelf(StrEnum):
    REVIEW = "review"
    VERIFIED = "verified"
    APPROVED = "approved"
    REJECTED = "rejected"
    IGNORED = "ignored"
    SUPERSEDED = "superseded"
    WAITING = "waiting"
    FAILED = "failed"


@app.command("list")
def list_mail(
    state: Annotated[Shelf | None, typer.Option(case_sensitive=False, help="Only mail in this state.")] = None,
    kind: Annotated[str | None, typer.Option(help="Only this kind, such as rfq.")] = None,
    search: Annotated[str, typer.Option(help="Beginnings of words in the sender, subject or values.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to show.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List stored mail, newest first."""
    from agent.cli import stored
    from agent.cli.render import complain
    from agent.service.desk import Desk
    from storage import listing

    stages = {None: ["failed", "waiting", "working"], "failed": ["failed"], "waiting": ["waiting", "working"]}
    with Desk() as desk, desk.database.reading() as session:
        page = listing.page(session, [state] if state else [], kind=kind and kind.lower(), query=search, size=limit)
        unread = [] if kind or search else listing.unread(session, stages.get(state, []), size=limit)
    if as_json:
        for record in page.rows:
            print(json.dumps({name: getattr(record, name) for name in _RECORD_COLUMNS}, default=_iso))
        for mail in unread:
            print(
                json.dumps({name: getattr(mail, name) for name in _MAIL_COLUMNS} | {"state": mail.stage}, default=_iso)
            )
        return
    if page.rows:
        stored.print_records(page.rows)
    if unread:
        stored.print_unread(unread)
    if page.more:
        complain(f"Only the first {limit} are shown. --limit shows more.")
    elif not (page.rows or unread):
        print("No mail.")


@app.command()
def show(mail_id: MailId, as_json: AsJson = False) -> None:
    """Show a record, with each value beside its quote, and what has happened to it."""
    from agent.cli import render, stored
    from agent.service.desk import Desk
    from storage import audit, records

    with Desk() as desk, desk.database.reading() as session:
        record = records.get(session, mail_id)
        result, events = records.result(record), audit.trail(session, mail_id)
        versions = [version.id for version in records.versions(session, record)]
    if as_json:
        print(
            json.dumps({"id": record.id, "state": record.state, "versions": versions} | result.model_dump(mode="json"))
        )
        return
    print(render.printable(f"Mail {record.id} from {record.sender}: {record.subject}"))
    print(f"State: {record.state}" + (f". Versions: {', '.join(map(str, versions))}" if len(versions) > 1 else ""))
    render.show(result)
    trail = stored.new_table("When", "Who", "What")
    for event in events:
        when = f"{event.at.astimezone(desk.settings.timezone):%Y-%m-%d %H:%M %Z}"
        trail.add_row(when, render.plain(event.actor), render.plain(event.action))
    stored.print_table(trail)


@app.command()
def retry(
    mail_id: MailId,
    kind: Annotated[str | None, typer.Option(help="Read an ignored mail as this kind, such as rfq.")] = None,
) -> None:
    """Read a failed mail again, or rescue an ignored one."""
    from agent.cli.actor import actor
    from agent.review import decisions
    from agent.service import logs
    from agent.service.desk import Desk

    with Desk() as desk:
        logs.configure(desk.settings.service, quiet=True)
        if kind:
            decisions.rescue(desk, mail_id, kind, actor())
        else:
            decisions.retry(desk, mail_id, actor())
    show(mail_id)


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show counts, failed mail, and when each mailbox was last read. Exits with 1 if one goes unread."""
    from agent.cli import stored
    from agent.cli.render import printable
    from agent.service.desk import Desk
    from agent.service.health import report
    from storage import health, listing

    with Desk() as desk:
        state = report(desk)
        with desk.database.reading() as session:
            counts, tokens = listing.counts(session), health.spent(session, desk.today())
            unread = [*listing.unread(session, ["failed"], size=10), *listing.unread(session, ["waiting"], size=5)]
    if as_json:
        boxes = [{"name": box.name, "read_at": box.ok_at, "error": box.error} for box in state.mailboxes]
        facts = {"ok": state.ok, "problems": state.problems, "counts": counts, "mailboxes": boxes}
        print(json.dumps(facts | {"tokens_today": tokens}, default=_iso))
    else:
        url, model = desk.database.url, desk.settings.model
        lines = [
            f"Database: {url.database if desk.database.is_sqlite else url.set(query={})}",
            "Mail: " + (", ".join(f"{count} {name}" for name, count in counts.items() if count) or "none yet"),
            f"Reader: {model.name}, {tokens:,} tokens today" if model else "Reader: built in",
        ]
        for box in state.mailboxes:
            read = f"{box.ok_at.astimezone(desk.settings.timezone):%Y-%m-%d %H:%M %Z}" if box.ok_at else "never"
            lines.append(f"Mailbox {box.name}: last read {read}. {box.error or ''}")
        for line in (*lines, *(f"Problem: {problem}" for problem in state.problems)):
            print(printable(line))
        if unread:
            stored.print_unread(unread)
    if not state.ok:
        raise typer.Exit(1)


def _iso(moment: date) -> str:
    return moment.isoformat()
