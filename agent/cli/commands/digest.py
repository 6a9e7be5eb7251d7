"""`quoteproof digest`."""

from pathlib import Path
from typing import Annotated

import typer

from config.errors import SettingsError

app = typer.Typer()


@app.command()
def digest(
    send: Annotated[bool, typer.Option("--send", help="Send it now, unless it is empty.")] = False,
    preview: Annotated[bool, typer.Option("--preview", help="Print it and send nothing. The default.")] = False,
    html: Annotated[Path | None, typer.Option(help="Also save the preview as a page.")] = None,
) -> None:
    """Show or send the digest: what waits for review and why, quotes due soon, slipped ETAs and failed pushes."""
    if send and (preview or html):
        raise SettingsError("Choose either --send or a preview.")

    import agent.digest
    from agent.service.desk import Desk

    with Desk() as desk:
        if not send:
            print(agent.digest.preview(desk).text, end="")
            if html:
                typer.echo(f"Saved {agent.digest.write_preview(desk, html)}.", err=True)
        elif agent.digest.send_now(desk):
            print("Sent the digest.")
        else:
            print("Nothing needs attention, so no digest was sent.")
