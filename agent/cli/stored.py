"""Stored mail on a terminal: taking it in, and listing it."""

import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from agent.cli.render import complain, plain
from agent.service.desk import Desk
from storage import listing
from storage.models.mail import Message
from storage.models.records import Record


def ingest(desk: Desk, paths: Iterable[Path]) -> bool:
    """Prints what became of the mail. False if some of it could not be read."""
    from agent.service import intake, processing
    from agent.service.reading import OUTAGE

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
        bar = progress.add_task("Storing", total=None)
        taken = intake.store_files(desk, paths)
        with desk.database.reading() as session:
            progress.update(bar, description="Reading", total=listing.counts(session)["waiting"])
        processing.hasten(desk)
        tally = processing.drain(desk, on_mail=partial(progress.advance, bar))
    with desk.database.reading() as session:
        counts = dict(tally) | {"waiting": listing.counts(session)["waiting"]}
    became = ", ".join(f"{n} {name}" for name, n in sorted(counts.items()) if n and name != OUTAGE)
    print(f"{taken.stored} stored, {taken.duplicates} already there" + (f": {became}." if became else "."))
    faults = [fault for fault in (*taken.errors, processing.shortfall(tally)) if fault]
    for fault in faults:
        complain(fault)
    return not faults


def print_records(rows: Iterable[Record]) -> None:
    colours = {"review": "yellow", "verified": "green", "approved": "green", "rejected": "red"}
    table = new_table("Id", "State", "Kind", "From", "Subject", "Why")
    for row in rows:
        state = plain(row.state, colours.get(row.state, "dim"))
        why = row.reason if row.state == "review" else ""
        table.add_row(str(row.id), state, *map(plain, (row.kind, row.sender, row.subject[:120], why)))
    print_table(table)


def print_unread(rows: Iterable[Message]) -> None:
    table = new_table("Id", "State", "From", "Subject", "Cause")
    for row in rows:
        table.add_row(*map(plain, (row.id, row.stage, row.sender, row.subject[:120], row.cause or "")))
    print_table(table)


def new_table(*titles: str) -> Table:
    table = Table(box=None, header_style="dim", pad_edge=False)
    for title in titles:
        table.add_column(title, overflow="fold", no_wrap=title in ("Id", "State", "Kind"))
    return table


def print_table(table: Table) -> None:
    """In a pipe a row stays on one line, for grep."""
    console = Console(width=None if sys.stdout.isatty() else 1000)
    with console.capture() as printed:
        console.print(table)
    print("\n".join(line.rstrip() for line in printed.get().splitlines()))
