"""`quoteproof demo`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from agent.service.desk import Desk

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[Path | None, typer.Option(help="Where the demo keeps its files.")] = None,
    serve: Annotated[bool | None, typer.Option(help="Serve the pages. Default: only on a terminal.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Default: any free port.")] = 0,
) -> None:
    """Read the sample mail, write a digest and open the review pages. Your own settings and data are not used."""
    from platformdirs import user_data_path

    from agent.digest import write_preview
    from agent.service.desk import Desk
    from config.errors import QuoteproofError
    from config.settings import Settings
    from config.settings.web import WebSettings

    folder = (folder or user_data_path("quoteproof") / "demo").absolute()
    try:
        for old in ("demo.db", "demo.db-wal", "demo.db-shm"):
            (folder / old).unlink(missing_ok=True)
    except OSError as error:
        raise QuoteproofError(f"Cannot use {folder}: {error.strerror}.") from error
    # Constructed, not loaded: the environment may name a real database, mailbox or ERP.
    web = WebSettings(port=port)
    settings = Settings.model_construct(data_dir=folder, database_url=f"sqlite:///{folder / 'demo.db'}", web=web)
    with Desk(settings) as desk:
        _read_samples(desk)
        preview = folder / "digest.html"
        if sys.stdout.isatty() and sys.stdin.isatty() if serve is None else serve:
            _serve(desk, preview)
        else:
            write_preview(desk, preview)
            print(f"\nThe digest: {preview}\nFor the review pages: quoteproof demo --serve")


def _read_samples(desk: "Desk") -> None:
    from agent import samples
    from agent.cli import render, stored
    from agent.service import intake, processing
    from config.errors import QuoteproofError
    from storage import listing, records

    intake.store_mails(desk, samples.recent())
    if cause := processing.shortfall(processing.drain(desk)):
        raise QuoteproofError(cause)
    with desk.database.reading() as session:
        rows = listing.page(session).rows[::-1]
        for record in rows:
            if record is rows[0] or record.state == "review":
                render.show(records.result(record))
    stored.print_records(rows)


def _serve(desk: "Desk", preview: Path) -> None:
    import webbrowser

    from agent.digest import write_preview
    from agent.review.accounts import demo_sign_in
    from agent.service.scheduler import stop_signal, wait_for
    from agent.web import serve_in_thread

    name, password = demo_sign_in(desk)
    with stop_signal() as stop, serve_in_thread(desk) as url:
        desk.settings.web.public_url = url
        write_preview(desk, preview)
        print(f"\nThe digest: {preview}\nThe review pages: {url}\nSign in as {name} with the password {password}")
        print("Ctrl-C ends the demo.", flush=True)
        if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
            webbrowser.open(url)
        wait_for(stop)
