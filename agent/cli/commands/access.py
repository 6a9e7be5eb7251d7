"""`quoteproof user` and `quoteproof token`."""

import sys
from typing import Annotated

import typer

from agent.cli.actor import actor

app = typer.Typer()
user = typer.Typer(help="Accounts for the review pages.", no_args_is_help=True)
token = typer.Typer(help="Tokens for the API and for metrics.", no_args_is_help=True)
app.add_typer(user, name="user")
app.add_typer(token, name="token")

Name = Annotated[str, typer.Argument(help="Shown in the audit trail.")]


def _ask_password() -> str:
    """Never an option, which would end up in the shell's history."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


@user.command("add")
def add_user(name: Name) -> None:
    """Add an account. Asks for its password, or reads it from a pipe."""
    from agent.review import accounts
    from agent.service.desk import Desk

    name = accounts.checked_name(name)
    with Desk() as desk:
        accounts.add(desk, name, _ask_password(), actor())
        print(f"Added {name}, who can now sign in at {desk.settings.web.url}")


@user.command("password")
def set_password(name: Name) -> None:
    """Set a new password, and sign the account out everywhere."""
    from agent.review import accounts
    from agent.service.desk import Desk

    with Desk() as desk:
        accounts.set_password(desk, name, _ask_password(), actor())
    print(f"Set a new password for {name}.")


@user.command("remove")
def remove_user(name: Name) -> None:
    """Remove an account. Its decisions stay on record."""
    from agent.review import accounts
    from agent.service.desk import Desk

    with Desk() as desk:
        accounts.remove(desk, name, actor())
    print(f"Removed {name}.")


@user.command("list")
def list_users() -> None:
    """List the accounts."""
    from agent.review import accounts
    from agent.service.desk import Desk

    with Desk() as desk:
        for account in accounts.everyone(desk):
            print(f"{account.name}\tadded {account.created_at:%Y-%m-%d}")


@token.command("add")
def add_token(name: Name) -> None:
    """Make a token and print it. It cannot be shown again."""
    from agent.review import accounts
    from agent.service.desk import Desk

    with Desk() as desk:
        print(accounts.add_token(desk, name, actor()))


@token.command("remove")
def remove_token(name: Name) -> None:
    """Revoke a token."""
    from agent.review import accounts
    from agent.service.desk import Desk

    with Desk() as desk:
        accounts.remove_token(desk, name, actor())
    print(f"Revoked {name}.")


@token.command("list")
def list_tokens() -> None:
    """List the tokens by name."""
    from agent.review import accounts
    from agent.service.desk import Desk

    with Desk() as desk:
        for each in accounts.tokens(desk):
            print(f"{each.name}\tadded {each.created_at:%Y-%m-%d}")
