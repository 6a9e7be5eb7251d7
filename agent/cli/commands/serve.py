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
    from agent.service import logs
    from agent.service.desk import Desk
    from agent.service.scheduler import stop_signal, wait_for
    from agent.web import serve_in_thread

    with Desk() as desk:
        logs.configure(desk.settings.service)
        pages = desk.settings.web
        pages.host, pages.port = host or pages.host, pages.port if port is None else port
        with stop_signal() as stop, serve_in_thread(desk):
            wait_for(stop)
