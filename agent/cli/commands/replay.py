"""`quoteproof replay`."""

import json
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def replay(
    ids: Annotated[list[int] | None, typer.Argument(help="Default: every record.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line for each record that would change.")] = False,
) -> None:
    """Check stored mail again under today's rules, offline, and show what would change. Nothing is changed."""
    import sys
    from dataclasses import asdict

    from agent.cli.batch import cause_of, with_progress
    from agent.cli.render import complain, printable
    from agent.service import replay as replaying
    from agent.service.desk import Desk
    from storage import listing

    changed = deleted = failed = 0
    with Desk() as desk:
        with desk.database.reading() as session:
            ids = ids or listing.record_ids(session)
        for record_id in with_progress(ids, len(ids)):
            try:
                changes = replaying.replay(desk, record_id)
            except Exception as error:
                failed += 1
                complain(f"Mail {record_id}: {cause_of(error)}")
                continue
            deleted += changes is None
            changed += bool(changes)
            if changes and as_json:
                print(json.dumps({"id": record_id, "changes": [asdict(change) for change in changes]}))
            for change in changes if changes and not as_json else ():
                line = f"Mail {record_id}, {change.what}: {change.before or 'none'} -> {change.after or 'none'}"
                print(printable(line + (" [a person's correction stands]" if change.corrected else "")))
    skipped = f" The content of {deleted} more has been deleted." if deleted else ""
    summary = f"{changed} of {len(ids) - deleted - failed} records would change.{skipped}"
    print(summary, file=sys.stderr if as_json else sys.stdout)
    if failed:
        raise typer.Exit(1)
