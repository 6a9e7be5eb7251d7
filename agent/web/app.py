"""Assembles the pages and the API, and turns errors into plain answers."""

from pathlib import Path
from urllib.parse import urlencode

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from agent.service.desk import Desk
from agent.web.rendering import go, page, status_of
from agent.web.routes import access, api, files, lists, operation, record
from agent.web.security import SafeHeaders, SignInNeeded, own_form, reviewer
from config import VERSION
from config.errors import QuoteproofError

LARGEST_FORM = 1_000_000


def build(desk: Desk) -> FastAPI:
    app = FastAPI(
        title="Quoteproof",
        summary="RFQs and shipping mail as records, each value with the sender's exact words.",
        version=VERSION,
        openapi_url="/api/openapi.json",
        # Both documentation pages load their code from a CDN.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=LARGEST_FORM,
    )
    app.state.desk = desk
    app.add_middleware(SafeHeaders)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.include_router(access.router, dependencies=[Depends(own_form)], include_in_schema=False)
    for pages in (lists, record, files):
        app.include_router(pages.router, dependencies=[Depends(reviewer), Depends(own_form)], include_in_schema=False)
    app.include_router(api.records_router)
    app.include_router(api.reading_router, max_body_size=desk.settings.limits.mail_mb * 2**20 + LARGEST_FORM)
    app.include_router(operation.router)
    app.add_exception_handler(SignInNeeded, _to_sign_in)
    for kind in (QuoteproofError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)
    return app


def _to_sign_in(request: Request, _: Exception) -> Response:
    wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
    if request.method != "GET":
        wanted = f"/records/{request.path_params['id']}" if "id" in request.path_params else "/"
    return go("/sign-in" if wanted == "/" else f"/sign-in?{urlencode({'next': wanted})}")


def _explain(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, QuoteproofError):
        status, message = status_of(error), str(error)
    elif isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        status, message = 422, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
    else:
        status, message = 500, "Something went wrong on our side. The log has the cause."
    if request.url.path.startswith(("/api/", "/health", "/metrics")):
        return JSONResponse({"detail": message}, status, headers)
    if status >= 500:
        request.state.reviewer = None  # The menu's counts need the database.
    return page(request, "error", status, message=message, missing=status == 404)
