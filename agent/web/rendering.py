"""Fills the templates. Whatever is put into one is escaped."""

from datetime import datetime
from functools import cache
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from agent.erp import view as erp
from agent.review import accounts, paths
from agent.web.security import COOKIE, desk_of, form_token
from agent.web.views import words
from config import VERSION
from config.errors import QuoteproofError, ServiceError
from rules.reasons import explain
from storage import listing, records
from storage.models.base import now

COUNT_CAP = 100  # Counting stops here, so that a long queue slows no page.
_STATUS = {
    accounts.WrongPassword: 401,
    records.NotFound: 404,
    records.Conflict: 409,
    accounts.Throttled: 429,
    ServiceError: 503,
}


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("agent.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: words.visible(value) if type(value) is str else "" if value is None else value,
    )
    templates.globals.update(words=words, paths=paths, explain=explain, release=VERSION, cap=COUNT_CAP)
    return templates


def page(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    desk = desk_of(request)

    def moment(when: datetime) -> str:
        local = when.astimezone(desk.settings.timezone)
        return f"{words.day(local)}, {local:%H:%M}"

    shared = {
        "request": request,
        "reviewer": getattr(request.state, "reviewer", None),
        "csrf": form_token(request.cookies.get(COOKIE, "")),
        "schemas": desk.schemas,
        "has_erp": desk.settings.erp is not None,
        "today": desk.today(),
        "now": now(),
        "moment": moment,
    }
    if shared["reviewer"]:
        with desk.database.reading() as session:
            shared["counts"] = listing.counts(session, COUNT_CAP) | {"pushes": len(erp.failed(session))}
    return HTMLResponse(_templates().get_template(f"{template}.html").render(shared | values), status)


def go(address: str) -> RedirectResponse:
    return RedirectResponse(address, 303)


def status_of(error: QuoteproofError) -> int:
    return next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 422)
