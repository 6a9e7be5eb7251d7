"""`quoteproof extract`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def extract(
    files: Annotated[list[Path], typer.Argument(help="Mail files (.eml, .msg, .txt, mbox) or bare attachments.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one result a line, as JSON.")] = False,
) -> None:
    """Read mail and print each value beside its quote. Nothing is stored."""
    from agent.cli import batch, render
    from agent.flow import Flow
    from config.errors import QuoteproofError
    from config.settings import load_settings
    from connectors.mail.sources import messages
    from rules.record import Result

    settings = load_settings()
    flow = Flow(settings)

    def mails() -> Iterator[tuple[str, bytes | Exception]]:
        for path in files:
            try:
                found = messages(path)
                yield next(found, (str(path), QuoteproofError(f"{path} holds no mail.")))
                yield from found
            except (OSError, QuoteproofError) as error:
                yield str(path), error

    def read(mail: tuple[str, bytes | Exception]) -> tuple[Result, str | None]:
        source, raw = mail
        try:
            if isinstance(raw, Exception):
                raise raw
            return flow.run(raw, source).result, None
        except Exception as error:
            cause = batch.cause_of(error)
            return batch.failed(source, cause), cause if source in cause else f"{source}: {cause}"

    outcomes = batch.in_order(read, mails(), settings.model.concurrency if settings.model else 1)
    failures = 0
    # Results on a terminal show progress by themselves.
    for result, complaint in outcomes if sys.stdout.isatty() else batch.with_progress(outcomes, len(files)):
        if complaint:
            failures += 1
            render.complain(complaint)
        if as_json or not complaint:
            render.emit(result, as_json)
    if failures:
        raise typer.Exit(1)
