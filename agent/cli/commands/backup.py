"""`quoteproof backup`, `restore` and `copy`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The file to write. It must not exist yet.")]) -> None:
    """Write the whole database to one file. The service may keep running."""
    from agent.service.desk import Desk
    from storage import transfer

    with Desk() as desk:
        print(f"Saved {transfer.backup(desk.database, file)} mails in {file}.")


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")]) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup."""
    from agent.service.desk import Desk
    from storage import transfer

    with Desk() as desk:
        print(f"Restored {transfer.restore(file, desk.database)} mails.")


@app.command()
def copy(url: Annotated[str, typer.Argument(help="An empty database, such as postgresql://USER@HOST/NAME.")]) -> None:
    """Copy this installation into another database, as from SQLite to PostgreSQL."""
    from contextlib import closing

    from agent.service.desk import Desk
    from config.errors import QuoteproofError
    from storage import locks, transfer
    from storage.database import Database

    with Desk() as desk, locks.attempt(desk.database, "run") as stopped:
        if not stopped:
            raise QuoteproofError("Stop `quoteproof run` first: what it does after the copy would be lost.")
        with closing(Database(url)) as target:
            print(f"Copied {transfer.transfer(desk.database, target)} mails. Now set database_url to the new database.")
