"""`quoteproof verify`."""

from codecs import BOM_UTF8
from pathlib import Path
from typing import Annotated

import typer

from config.errors import QuoteproofError

app = typer.Typer()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise QuoteproofError(f"Cannot read {path}: {error.strerror}.") from error


@app.command()
def verify(
    file: Annotated[Path, typer.Argument(help="One mail (.eml, .msg, .txt) or a bare attachment.")],
    proposals: Annotated[Path, typer.Option(help="JSON Lines: a kind, and a value and a quote for each field.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one result a line, as JSON.")] = False,
) -> None:
    """Check values that someone else read from a mail. One result for each proposal."""
    from agent.cli import batch, render
    from agent.flow import Flow
    from agent.readers.proposals import parse
    from config.settings import load_settings
    from rules.record import Proposal

    flow = Flow(load_settings())
    raw = _read(file)
    lines: list[Proposal | str] = []
    for number, line in enumerate(_read(proposals).removeprefix(BOM_UTF8).splitlines(), 1):
        if line.strip():
            try:
                proposal = parse(line)
                flow.check(proposal)
                lines.append(proposal)
            except QuoteproofError as error:
                lines.append(f"{proposals}, line {number}: {error}")
    if not lines:
        raise QuoteproofError(f"{proposals} holds no proposal.")

    try:
        results = iter(flow.verify(raw, str(file), [line for line in lines if isinstance(line, Proposal)]))
    except Exception as error:
        lines = [f"{file}: {batch.cause_of(error)}"] * len(lines)
    for each in lines:
        if isinstance(each, Proposal):
            render.emit(next(results), as_json)
        else:
            render.complain(each)
            if as_json:
                render.emit(batch.failed(file, each), as_json)
    if any(isinstance(each, str) for each in lines):
        raise typer.Exit(1)
