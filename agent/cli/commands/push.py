"""`quoteproof push` and `quoteproof sync`"""

from datetime import datetime
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def push(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be sent, and send nothing.")] = False,
    since: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="Of records from before the ERP was set up, only those stored since."),
    ] = None,
) -> None:
    """Send everything that waits for the ERP now, whatever its retry time."""
    from agent.erp.preview import preview
    from agent.erp.push import drain
    from agent.service.desk import Desk

    with Desk() as desk:
        settings = desk.settings.erp
        if not settings:
            typer.echo("No ERP is configured, so nothing is pushed. Set erp.kind.", err=True)
            return
        since = since and since.replace(tzinfo=desk.settings.timezone)
        states = set()
        for outcome in preview(desk, settings, since) if dry_run else drain(desk, settings, since, forced=True):
            states.add(outcome.state)
            text = f"{outcome.record}  {outcome.state}  {outcome.message}" if outcome.record else outcome.message
            typer.echo("".join(c if c.isprintable() or c == "\n" else " " for c in text), err=not outcome.record)
    if not states:
        typer.echo("Nothing waits for the ERP.", err=True)
    if "failed" in states:
        raise typer.Exit(1)


@app.command()
def sync() -> None:
    """Read the ERP's customers and catalogue again now."""
    from agent.erp.directory import refresh
    from agent.service.desk import Desk

    with Desk() as desk:
        typer.echo(refresh(desk))
