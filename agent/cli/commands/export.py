"""`quoteproof export`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"


@app.command()
def export(
    format: Annotated[
        Format | None, typer.Option(case_sensitive=False, help="Default: by the output's name, else jsonl.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
) -> None:
    """Write every stored mail's result, oldest first."""
    import sys
    from contextlib import nullcontext

    from agent.erp.export import write_lines, write_table
    from agent.service.desk import Desk
    from config.errors import QuoteproofError, SettingsError

    suffix = output.suffix.lower()[1:] if output else ""
    format = format or next((known for known in Format if known == suffix), Format.JSONL)
    if format is Format.XLSX and not output and sys.stdout.isatty():
        raise SettingsError("An xlsx file cannot be shown here. Name one with --output.")
    with Desk() as desk:
        try:
            if format is Format.JSONL:
                with output.open("w") if output else nullcontext(sys.stdout) as text:
                    write_lines(desk, text)
            else:
                with output.open("wb") if output else nullcontext(sys.stdout.buffer) as file:
                    write_table(desk, file, xlsx=format is Format.XLSX)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise QuoteproofError(f"Cannot write {output or 'the export'}: {error.strerror}.") from error
