"""Signing in and out."""

import re
import secrets
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from agent.review import accounts
from agent.web.rendering import go, page, status_of
from agent.web.security import COOKIE, TheDesk, desk_of, form_token, set_cookie

router = APIRouter()


def _form(request: Request, wanted: str, status: int = 200, name: str = "", error: str = "") -> Response:
    # A cookie that opens nothing yet, for the form's token to belong to.
    secret = request.cookies.get(COOKIE) or secrets.token_urlsafe(32)
    shown = {"wanted": wanted, "name": name, "error": error, "nobody": not accounts.everyone(desk_of(request))}
    response = page(request, "sign_in", status, csrf=form_token(secret), **shown)
    set_cookie(request, response, secret)
    return response


@router.get("/sign-in")
def sign_in_form(request: Request, wanted: Annotated[str, Query(alias="next")] = "/") -> Response:
    return _form(request, wanted)


@router.post("/sign-in")
def sign_in(
    request: Request,
    desk: TheDesk,
    name: Annotated[str, Form()] = "",
    password: Annotated[str, Form()] = "",
    wanted: Annotated[str, Form(alias="next")] = "/",
) -> Response:
    try:
        secret = accounts.sign_in(desk, name, password, request.client.host if request.client else "")
    except (accounts.WrongPassword, accounts.Throttled) as error:
        return _form(request, wanted, status_of(error), name, str(error))
    response = go(wanted if re.fullmatch(r"/(\w[\w/?=&%+.-]*)?", wanted, re.ASCII) else "/")
    set_cookie(request, response, secret)
    return response


@router.post("/sign-out")
def sign_out(request: Request, desk: TheDesk) -> Response:
    accounts.sign_out(desk, request.cookies[COOKIE])
    response = go("/sign-in")
    response.delete_cookie(COOKIE)
    return response
