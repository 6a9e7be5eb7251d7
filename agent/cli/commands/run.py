"""`quoteproof run` and `quoteproof worker`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from config.errors import SettingsError

app = typer.Typer()


@app.command()
def run(once: Annotated[bool, typer.Option("--once", help="Do what is due, then exit.")] = False) -> None:
    """Poll the mailboxes, read new mail, push to the ERP, send digests and serve the review pages."""
    from agent.cli.render import complain
    from agent.service import chores, logs, scheduler
    from agent.service.desk import Desk

    with scheduler.stop_signal() as stop, Desk() as desk:
        logs.configure(desk.settings.service)
        if not desk.settings.all_mailboxes:
            complain("No mailbox is set, so only stored mail is handled. `quoteproof init` connects one.")
        if not once:
            scheduler.serve(desk, stop)
        elif not chores.run_once(desk, stop):
            raise typer.Exit(1)


@app.command()
def worker() -> None:
    """Share the work of `run` with other machines, on PostgreSQL. `serve` has the pages."""
    from agent.service import logs, scheduler
    from agent.service.desk import Desk

    with scheduler.stop_signal() as stop, Desk() as desk:
        if desk.database.is_sqlite:
            raise SettingsError("Workers need a PostgreSQL database_url. On SQLite, use `quoteproof run`.")
        if not find_spec("procrastinate"):
            raise SettingsError("Workers need the extra: pip install 'quoteproof[postgres]'.")
        from agent.service.worker import work

        logs.configure(desk.settings.service)
        work(desk, stop)
