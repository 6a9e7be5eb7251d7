"""Assembles the commands, and turns our errors into one line and an exit status."""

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


def main() -> None:
    try:
        build()()
    except QuoteproofError as error:
        print(f"quoteproof: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SettingsError) else 1)
