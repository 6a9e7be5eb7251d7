"""Response headers, the sign-in cookie, and the defence against forms posted from other sites."""

from secrets import compare_digest
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.review import accounts
from agent.service.desk import Desk

COOKIE = "quoteproof"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class SignInNeeded(Exception):
    """Answered by the sign-in page."""


class SafeHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                headers.setdefault("Cache-Control", "no-cache" if "etag" in headers else "no-store")
            await send(message)

        await self.app(scope, receive, with_headers)


def desk_of(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


def set_cookie(request: Request, response: Response, secret: str) -> None:
    # Lax, so that a link in a digest opens signed in.
    secure = request.url.scheme == "https" or desk_of(request).settings.web.url.startswith("https:")
    response.set_cookie(COOKIE, secret, httponly=True, samesite="lax", secure=secure)


def form_token(secret: str) -> str:
    return accounts.digest(f"form:{secret}")


async def own_form(request: Request) -> None:
    """Only our own pages know the token that belongs to this browser's cookie."""
    if request.method != "POST":
        return
    secret, sent = request.cookies.get(COOKIE), str((await request.form()).get("csrf"))
    foreign = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
    if foreign or not secret or not compare_digest(sent.encode(errors="replace"), form_token(secret).encode()):
        raise HTTPException(403, "This form is out of date, so nothing was changed. Open the page again.")


def reviewer(request: Request) -> str:
    name = accounts.signed_in(desk_of(request), request.cookies.get(COOKIE, ""))
    if name is None:
        raise SignInNeeded
    request.state.reviewer = name
    return name


TheDesk = Annotated[Desk, Depends(desk_of)]
Reviewer = Annotated[str, Depends(reviewer)]
