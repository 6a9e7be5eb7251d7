"""`quoteproof ingest`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def ingest(
    paths: Annotated[list[Path], typer.Argument(help="Mail files, folders, mbox files or Maildirs.")],
) -> None:
    """Store mail from files and read it, oldest first, with its thread history."""
    from agent.cli import stored
    from agent.service import logs
    from agent.service.desk import Desk

    with Desk() as desk:
        logs.configure(desk.settings.service, quiet=True)
        if not stored.ingest(desk, paths):
            raise typer.Exit(1)
