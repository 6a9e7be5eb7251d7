"""`quoteproof serve`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: web.host, loopback.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: web.port.")] = None,
) -> None:
    """Serve the review pages and the API, without polling mail."""
    from agent import web
    from agent.service import logs
    from agent.service.desk import Desk

    with Desk() as desk:
        logs.configure(desk.settings.service)
        pages = desk.settings.web
        pages.host, pages.port = host or pages.host, pages.port if port is None else port
        web.serve(desk)
