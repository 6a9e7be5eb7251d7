"""Assembles the commands, and turns our errors into one line and an exit status."""

import gc
import io
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from agent.cli import commands
from config import VERSION
from config.errors import QuoteproofError, SettingsError


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"quoteproof {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Read RFQs and shipping mail into records, each value with the sender's exact words."""


def build() -> typer.Typer:
    """Each module of `commands` has an `app`, and imports heavy libraries only inside its functions."""
    app = typer.Typer(callback=_root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    for module in iter_modules(commands.__path__):
        app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)
    return app


def _prepare_process() -> None:
    # At the default, most of the time spent on a record of thousands of lines goes into looking for garbage.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Mail has letters that the locale may lack.


def main() -> None:
    _prepare_process()
    try:
        build()()
    except QuoteproofError as error:
        print(f"quoteproof: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SettingsError) else 1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"quoteproof: {place}{error.strerror or type(error).__name__}.", file=sys.stderr)
        sys.exit(1)
