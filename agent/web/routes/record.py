"""One record beside its source, and the forms on that page."""

from collections.abc import Callable
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Request, Response

from agent.erp import directory
from agent.erp import view as erp
from agent.review import corrections, decisions, paths
from agent.service.desk import Desk
from agent.web.rendering import go, page, status_of
from agent.web.security import Reviewer, TheDesk
from agent.web.views import history, mails, matches
from agent.web.views.record import LINES, Sheet
from config.errors import QuoteproofError
from storage import audit, records, review
from storage.models.mail import Stage
from storage.models.records import Record, State

router = APIRouter(prefix="/records/{id}")

Text = Annotated[str, Form()]
Version = Annotated[int, Form()]


@router.get("")
def show(
    request: Request, desk: TheDesk, id: int, at: str = "", lines: int = 1, find: str = "", after: int | None = None
) -> Response:
    return _record_page(request, desk, id, at=at, lines=lines, find=find, after=after)


def _record_page(
    request: Request,
    desk: Desk,
    record_id: int,
    *,
    at: str = "",
    lines: int = 1,
    find: str = "",
    after: int | None = None,
    error: QuoteproofError | None = None,
    typed: dict[str, str] | None = None,
) -> Response:
    with desk.database.reading() as session:
        message = records.message(session, record_id)
        record = session.get(Record, record_id)
        if record is None or message.stage != Stage.DONE:
            return page(request, "unread", mail=message)
        result, schema = records.result(record), desk.schemas.get(record.kind)
        changes, (line, _) = review.corrections(session, record_id), paths.split(at)
        held = record.state == State.REVIEW
        questions = erp.matches(session, desk, record, result) if held else []
        lines = lines if line is None else line // LINES + 1
        sheet = Sheet(result, schema, corrections.touched(changes), lines, matching=bool(questions))
        versions = records.versions(session, record)
        matched = matches.sort(questions, sheet.lines)
        shown = {
            "record": record,
            "mail": message,
            "sheet": sheet,
            "held": held,
            "obstacles": decisions.obstacles(result, schema) + matched.obstacles if held else [],
            "mails": mails.beside(session, record_id, sheet.cited),
            "versions": versions,
            "closes": records.closed_by_rejection(session, record) if held else None,
            "can_reopen": record.state in decisions.REOPENS and versions[-1] is record and not message.purged_at,
            "history": list(history.sentences(audit.trail(session, record_id), changes, schema)),
            "following": review.following(session, record),
            "decided": records.get(session, after) if after else None,
            "push": erp.status(session, desk, record_id),
            "matches": matched,
            "found": erp.search(session, at, find) if held and find.strip() else None,
        }
    status = status_of(error) if error else 200
    return page(request, "record", status, at=at, find=find, error=error and str(error), typed=typed or {}, **shown)


def _attempt(
    request: Request,
    desk: Desk,
    record_id: int,
    work: Callable[[], str],
    at: str = "",
    typed: dict[str, str] | None = None,
) -> Response:
    """Go where the work says. If it is refused, show the record as it now is, with the cause and what was typed."""
    try:
        return go(work())
    except QuoteproofError as error:
        # After someone else's change, the same path may be another line.
        kept = None if isinstance(error, records.Conflict) else typed
        return _record_page(request, desk, record_id, at=at, error=error, typed=kept)


async def _new_line(request: Request) -> dict[str, str]:
    form = await request.form()
    return {name.removeprefix("line."): str(form[name]) for name in form if name.startswith("line.")}


@router.post("/change")
def change(
    request: Request,
    desk: TheDesk,
    who: Reviewer,
    id: int,
    version: Version,
    action: Annotated[corrections.Action, Form()],
    values: Annotated[dict[str, str], Depends(_new_line)],
    path: Text = "",
    value: Text = "",
) -> Response:
    def work() -> str:
        with corrections.editing(desk, id, version, who) as draft:
            settles_a_doubt = path in draft.result.needs_review
            draft.apply(action, path, value, values)
            last = paths.join(max(len(draft.result.items) - 1, 0))
        at = last if action == "add_line" else path
        return f"/records/{id}" if settles_a_doubt else f"/records/{id}?{urlencode({'at': at})}"

    typed = {"action": action, "value": value} | {f"line.{name}": text for name, text in values.items()}
    return _attempt(request, desk, id, work, path, typed)


@router.post("/decide")
def decide(
    request: Request,
    desk: TheDesk,
    who: Reviewer,
    id: int,
    version: Version,
    decision: Annotated[Literal["approve", "reject", "reopen"], Form()],
) -> Response:
    def work() -> str:
        decisions.DECISIONS[decision](desk, id, who, version)
        if decision == "reopen":
            return f"/records/{id}"
        with desk.database.reading() as session:
            following = review.following(session, records.get(session, id))
        return f"/records/{following}?after={id}" if following else f"/?after={id}"

    return _attempt(request, desk, id, work)


@router.post("/rescue")
def rescue(request: Request, desk: TheDesk, who: Reviewer, id: int, kind: Text) -> Response:
    def work() -> str:
        decisions.rescue(desk, id, kind, who)
        return f"/records/{id}"

    return _attempt(request, desk, id, work)


@router.post("/retry")
def retry(desk: TheDesk, who: Reviewer, id: int) -> Response:
    decisions.retry(desk, id, who)
    return go(f"/records/{id}")


@router.post("/match")
def match(
    request: Request,
    desk: TheDesk,
    who: Reviewer,
    id: int,
    version: Version,
    path: Text,
    value: Text = "",
    remember: Annotated[bool, Form()] = False,
) -> Response:
    def work() -> str:
        with corrections.editing(desk, id, version, who) as draft:
            erp.choose(draft.session, desk, draft.record, draft.result, path, value, who, remember)
        return f"/records/{id}#erp"

    return _attempt(request, desk, id, work)


@router.post("/sync")
def sync(request: Request, desk: TheDesk, id: int) -> Response:
    def work() -> str:
        directory.refresh(desk)
        return f"/records/{id}#erp"

    return _attempt(request, desk, id, work)


@router.post("/push")
def push(desk: TheDesk, who: Reviewer, id: int, action: Annotated[Literal["retry", "dismiss"], Form()]) -> Response:
    with desk.database.transaction() as session:
        (erp.retry if action == "retry" else erp.dismiss)(session, id, who)
    return go(f"/records/{id}")
