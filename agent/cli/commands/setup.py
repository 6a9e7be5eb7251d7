"""`quoteproof init`, `sign-in` and `doctor`."""

import typer

from config.errors import SettingsError

app = typer.Typer()


@app.command()
def init() -> None:
    """Connect a mailbox: answer a few questions, which are tested and saved as your settings."""
    from agent.setup import interview

    interview.run()


@app.command("sign-in")
def sign_in(address: str = typer.Argument("", help="Only this mailbox or sender.")) -> None:
    """Sign in to Microsoft 365 or Gmail again, for the mailboxes and the sender that use OAuth."""
    from config.settings import load_settings
    from connectors import oauth

    settings = load_settings()
    # One sign-in serves all that the same person or app opens.
    accounts = {
        (server.oauth.provider, server.oauth.signer(server.login).lower()): (server.oauth, server)
        for server in (*settings.all_mailboxes, settings.smtp)
        if server and server.oauth and address.lower() in ("", server.login.lower())
    }
    if not accounts:
        raise SettingsError(
            f"No mailbox or sender {f'named {address} ' if address else ''}uses OAuth. Run `quoteproof init`."
        )
    for provider, server in accounts.values():
        oauth.sign_in(provider, server.login, settings.data_dir, server.timeout_seconds, typer.echo)
        print(f"Signed in for {server.login}.")


@app.command()
def doctor() -> None:
    """Check the database, mailboxes, SMTP, model and ERP, and say how to mend what fails. Sends and changes no mail."""
    from agent.setup.doctor import examine
    from config.settings import load_settings

    colours = {"ok": "green", "note": "yellow", "FAIL": "red"}
    failed = False
    for finding in examine(load_settings()):
        typer.echo(
            f"{typer.style(f'{finding.state:<5}', colours.get(finding.state))} {finding.name:<9} {finding.detail}"
        )
        if finding.mend:
            typer.echo(f"{'':<16}{finding.mend}")
        failed |= finding.state == "FAIL"
    if failed:
        raise typer.Exit(1)
