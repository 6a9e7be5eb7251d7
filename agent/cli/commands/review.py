"""`quoteproof review`."""

from pathlib import Path
from typing import Annotated

import typer

from agent.cli.actor import actor
from agent.cli.commands.records import AsJson, MailId, Shelf, list_mail

app = typer.Typer()
review = typer.Typer(help="Decide on held records from the terminal.", no_args_is_help=True)
app.add_typer(review, name="review")

Sets = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Correct a value first, such as 'items[0].quantity=350'."),
]


@review.command("list")
def list_held(
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to show.")] = 50, as_json: AsJson = False
) -> None:
    """List what waits for review, most urgent first."""
    list_mail(Shelf.REVIEW, limit=limit, as_json=as_json)


@review.command()
def approve(mail_id: MailId, sets: Sets = None) -> None:
    """Approve a record, so that it may go to the ERP. `quoteproof show ID` shows it first."""
    from agent.review import decisions
    from agent.service.desk import Desk

    if any("=" not in each for each in sets or ()):
        raise typer.BadParameter("write PATH=VALUE, or PATH= to clear a value", param_hint="--set")
    typed = {path.strip(): text for path, _, text in (each.partition("=") for each in sets or ())}
    with Desk() as desk:
        left_out = decisions.approve(desk, mail_id, actor(), typed=typed)
    print(f"Approved record {mail_id}.")
    for title in left_out:
        print(f"Left out, since it failed a check: {title}")


@review.command()
def reject(mail_id: MailId) -> None:
    """Reject a record. It is kept, and never goes to the ERP."""
    from agent.review import decisions
    from agent.service.desk import Desk

    with Desk() as desk:
        closed = decisions.reject(desk, mail_id, actor())
    print(f"Rejected record {mail_id}.")
    if closed:
        print(
            f"That closes the whole request: record {closed} does not come back. `review reopen {mail_id}` undoes it."
        )


@review.command()
def reopen(mail_id: MailId) -> None:
    """Put a verified, approved or rejected record back in the queue."""
    from agent.review import decisions
    from agent.service.desk import Desk

    with Desk() as desk:
        decisions.reopen(desk, mail_id, actor())
    print(f"Reopened record {mail_id}.")


@review.command()
def export(folder: Annotated[Path, typer.Argument(help="Made if it does not exist.")]) -> None:
    """Write each decided mail beside its label, for `quoteproof eval`."""
    from agent.review import labels
    from agent.service.desk import Desk

    with Desk() as desk:
        count = labels.export(desk, folder)
    print(f"Wrote {count} labelled mail{'s' * (count != 1)} to {folder}.")
