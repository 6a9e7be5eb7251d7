"""The queue, the other lists, and the overview."""

from datetime import datetime, time, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from agent.erp import view as erp
from agent.service import health
from agent.web.rendering import page
from agent.web.security import TheDesk
from agent.web.views.overview import Overview
from storage import listing, records
from storage.models.mail import Stage
from storage.models.records import CLEARED, State

router = APIRouter()

SIZE = 50
PageNumber = Annotated[int, Query(alias="page", ge=1, le=10**6)]
_VIEWS = {
    "/": ("queue", [State.REVIEW]),
    "/verified": ("verified", list(CLEARED)),
    "/shipments": ("shipments", list(listing.CURRENT)),
    "/ignored": ("ignored", [State.IGNORED]),
    "/rejected": ("rejected", [State.REJECTED]),
    "/search": ("search", []),
}


def records_list(
    request: Request,
    desk: TheDesk,
    q: Annotated[str, Query(max_length=500)] = "",
    kind: str = "",
    reason: str = "",
    number: PageNumber = 1,
    after: int | None = None,
) -> Response:
    view, states = _VIEWS[request.url.path]
    only = "shipping" if view == "shipments" else kind
    with desk.database.reading() as session:
        found = listing.page(session, states, kind=only, reason_code=reason, query=q, number=number, size=SIZE)
        decided = records.get(session, after) if after else None
    chosen = {"q": q, "kind": kind, "reason": reason}
    problems = health.report(desk).problems if view == "queue" else []
    shown = {"rows": found.rows, "more": found.more, "number": number, "decided": decided, "problems": problems}
    return page(request, "list", 200, view=view, chosen=chosen, **shown)


for path in _VIEWS:
    router.add_api_route(path, records_list)


@router.get("/failed")
def failed(request: Request, desk: TheDesk, number: PageNumber = 1) -> Response:
    with desk.database.reading() as session:
        rows = listing.unread(session, [Stage.FAILED], number, SIZE)
        waiting = [mail for mail in listing.unread(session, [Stage.WAITING], 1, SIZE) if mail.cause]
    return page(request, "failed", rows=rows, waiting=waiting, number=number, more=len(rows) == SIZE)


@router.get("/pushes")
def pushes(request: Request, desk: TheDesk) -> Response:
    with desk.database.reading() as session:
        rows = erp.failed(session)
    return page(request, "pushes", rows=rows)


@router.get("/overview")
def overview(request: Request, desk: TheDesk, days: Annotated[int, Query(ge=2, le=366)] = 30) -> Response:
    zone, last = desk.settings.timezone, desk.today()
    first = last - timedelta(days=days - 1)
    with desk.database.reading() as session:
        figures = Overview.of(listing.activity(session, datetime.combine(first, time(), zone)), first, last, zone)
        waiting = listing.counts(session)[State.REVIEW]
    return page(request, "overview", figures=figures, waiting=waiting, days=days, report=health.report(desk))
