"""The JSON API. It takes tokens only, never the cookie, so another site cannot call it through a reviewer's browser."""

from collections.abc import Callable, Coroutine
from datetime import date, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field

from agent.readers.proposals import parse
from agent.review import accounts, corrections, decisions
from agent.service.desk import Desk
from agent.web.security import TheDesk, desk_of
from rules.record import Result
from storage import listing, records
from storage.models.records import State


def token_name(request: Request) -> str | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return accounts.token_name(desk_of(request), secret.strip()) if scheme.lower() == "bearer" else None


class TokenRoute(APIRoute):
    """Checks the token before the body is read. A dependency would run only after a stranger's upload."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        answer = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            name = await run_in_threadpool(token_name, request)
            if name is None:
                message = "Send a token from `quoteproof token add` as `Authorization: Bearer TOKEN`."
                raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
            request.state.actor = f"token:{name}"
            return await answer(request)

        return guarded


BEARER = Depends(HTTPBearer())  # Puts the scheme into the OpenAPI description.
reading_router = APIRouter(prefix="/api", tags=["reading"], route_class=TokenRoute, dependencies=[BEARER])
records_router = APIRouter(prefix="/api/records", tags=["records"], route_class=TokenRoute, dependencies=[BEARER])


class Summary(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    version: int = Field(description="Send it back with a change or decision.")
    request_id: int = Field(description="The same for all mails of one request.")
    state: State
    kind: str
    reason: str
    received_at: datetime
    sender: str
    subject: str
    respond_by: date | None
    decided_by: str | None
    decided_at: datetime | None


class Detail(Summary):
    result: Result
    obstacles: list[str] = Field(description="Why it cannot be approved yet.")


class Page(BaseModel):
    records: list[Summary]
    more: bool


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_max_length=corrections.LONGEST_VALUE)


class Change(Body):
    action: corrections.Action
    path: str = Field(default="", examples=["items[0].quantity"])
    value: str = Field(default="", description="For `correct`.")
    values: dict[str, str] = Field(default={}, description="For `add_line`.")


class Changes(Body):
    version: int
    changes: list[Change] = Field(min_length=1, max_length=1000)


class Decision(Body):
    version: int
    decision: Literal["approve", "reject", "reopen"]


class Rescue(Body):
    kind: str


@reading_router.post("/extract")
def extract(desk: TheDesk, file: UploadFile) -> Result:
    """Read a mail or a bare attachment. Nothing is stored."""
    return desk.flow.run(file.file.read(), file.filename or "upload").result


@reading_router.post("/verify")
def verify(desk: TheDesk, file: UploadFile, proposals: Annotated[str, Form()]) -> list[Result]:
    """Check values that someone else read. `proposals` is JSON Lines; the answer has one result for each line."""
    proposed = [parse(line) for line in proposals.split("\n") if line.strip()]
    return desk.flow.verify(file.file.read(), file.filename or "upload", proposed)


@records_router.get("")
def list_records(
    desk: TheDesk,
    state: State | None = None,
    kind: str | None = None,
    q: Annotated[str, Query(max_length=500)] = "",
    page: Annotated[int, Query(ge=1, le=10**6)] = 1,
    size: Annotated[int, Query(ge=1, le=500)] = 50,
) -> Page:
    """Newest first. `state=review` is the queue, most urgent first."""
    with desk.database.reading() as session:
        found = listing.page(session, [state] if state else [], kind=kind, query=q, number=page, size=size)
    return Page(records=[Summary.model_validate(row) for row in found.rows], more=found.more)


def _detail(desk: Desk, record_id: int) -> Detail:
    with desk.database.reading() as session:
        record = records.get(session, record_id)
        result = records.result(record)
    obstacles = decisions.obstacles(result, desk.schemas.get(record.kind)) if record.state == State.REVIEW else []
    return Detail(**dict(Summary.model_validate(record)), result=result, obstacles=obstacles)


@records_router.get("/{id}")
def get_record(desk: TheDesk, id: int) -> Detail:
    return _detail(desk, id)


@records_router.post("/{id}/changes")
def change_record(request: Request, desk: TheDesk, id: int, body: Changes) -> Detail:
    """Applied in order, all or none. 409 if the record is no longer at `version`."""
    with corrections.editing(desk, id, body.version, request.state.actor) as draft:
        for change in body.changes:
            draft.apply(change.action, change.path, change.value, change.values)
    return _detail(desk, id)


@records_router.post("/{id}/decision")
def decide_record(request: Request, desk: TheDesk, id: int, body: Decision) -> Detail:
    """409 if the record is no longer at `version`; 422 if it cannot be approved yet."""
    decisions.DECISIONS[body.decision](desk, id, request.state.actor, body.version)
    return _detail(desk, id)


@records_router.post("/{id}/rescue")
def rescue_record(request: Request, desk: TheDesk, id: int, body: Rescue) -> Detail:
    """Read ignored or unclassified mail again, as this kind."""
    decisions.rescue(desk, id, body.kind, request.state.actor)
    return _detail(desk, id)
