"""Accounts, their signed-in browsers, and API tokens."""

import re
import secrets
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from hashlib import sha256
from threading import Lock

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from agent.service.desk import Desk
from config.errors import QuoteproofError
from storage import audit
from storage.models.base import now
from storage.models.review import Account, Attempt, SignIn, Token

SHORTEST_PASSWORD = 10
PAUSE = timedelta(minutes=15)
# Wrong tries within one pause. The tightest limit is on the pair, so that a stranger cannot easily lock a clerk out.
TRIES_OF_PAIR, TRIES_OF_ADDRESS, TRIES_OF_NAME = 5, 30, 50

_hasher = PasswordHasher()
_hashing = Lock()  # Each hash takes 64 MB.


class WrongPassword(QuoteproofError):
    """No such account, or not its password."""


class Throttled(QuoteproofError):
    """Too many wrong tries."""


def digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


def checked_name(typed: str) -> str:
    name = typed.strip().lower()
    if not re.fullmatch(r"\w[\w.@+-]{0,99}", name) or name == audit.MACHINE:
        raise QuoteproofError(f"A name has up to 100 letters, digits and . @ + - _, and is not {audit.MACHINE!r}.")
    return name


def _hash(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise QuoteproofError(f"A password needs at least {SHORTEST_PASSWORD} characters.")
    with _hashing:
        return _hasher.hash(password)


def _account(session: Session, name: str) -> Account:
    account = session.get(Account, checked_name(name))
    if account is None:
        raise QuoteproofError(f"There is no account {name}.")
    return account


def add(desk: Desk, name: str, password: str, actor: str) -> None:
    account = Account(name=checked_name(name), password_hash=_hash(password), created_at=now())
    with desk.database.transaction() as session:
        if session.get(Account, account.name):
            raise QuoteproofError(f"The account {account.name} exists. `quoteproof user password` sets its password.")
        session.add(account)
        audit.log(session, "account_added", actor=actor, name=account.name)


def set_password(desk: Desk, name: str, password: str, actor: str) -> None:
    """Also signs the account out everywhere, and lifts its throttle."""
    password_hash = _hash(password)
    with desk.database.transaction() as session:
        account = _account(session, name)
        account.password_hash = password_hash
        session.execute(delete(SignIn).where(SignIn.account == account.name))
        session.execute(delete(Attempt).where(Attempt.name_digest == digest(account.name)))
        audit.log(session, "password_set", actor=actor, name=account.name)


def remove(desk: Desk, name: str, actor: str) -> None:
    with desk.database.transaction() as session:
        session.delete(_account(session, name))
        audit.log(session, "account_removed", actor=actor, name=checked_name(name))


def everyone(desk: Desk) -> Sequence[Account]:
    with desk.database.reading() as session:
        return session.scalars(select(Account).order_by(Account.name)).all()


def demo_sign_in(desk: Desk) -> tuple[str, str]:
    """Make the account "demo", or renew its password. Returns name and password."""
    password = "-".join(secrets.token_hex(2) for _ in range(3))
    exists = any(account.name == "demo" for account in everyone(desk))
    (set_password if exists else add)(desk, "demo", password, audit.MACHINE)
    return "demo", password


def sign_in(desk: Desk, name: str, password: str, address: str) -> str:
    """The secret for the browser's cookie."""
    name = name.strip().lower()
    with desk.database.transaction() as session:
        _count_attempt(session, digest(name), address)
        stored = session.scalar(select(Account.password_hash).where(Account.name == name))
    known = stored or _decoy()  # An unknown name takes as long as a known one.
    try:
        with _hashing:
            _hasher.verify(known, password)
    except VerificationError:
        raise WrongPassword("That name and password do not match.") from None
    secret = secrets.token_urlsafe(32)
    with desk.database.transaction() as session:
        session.execute(delete(Attempt).where(Attempt.name_digest == digest(name), Attempt.address == address))
        session.execute(delete(SignIn).where(SignIn.expires_at < now()))
        expires_at = now() + timedelta(hours=desk.settings.web.session_hours)
        session.add(SignIn(digest=digest(secret), account=name, expires_at=expires_at))
        audit.log(session, "signed_in", actor=name)
    return secret


@cache
def _decoy() -> str:
    return _hash(secrets.token_urlsafe(32))


def _count_attempt(session: Session, name_digest: str, address: str) -> None:
    """Counted before the password is checked, so that tries sent all at once are limited too."""
    session.execute(delete(Attempt).where(Attempt.at < now() - PAUSE))
    same_name, same_address = Attempt.name_digest == name_digest, Attempt.address == address
    tries = session.execute(select(same_name, same_address).where(same_name | same_address)).all()
    if (
        sum(all(each) for each in tries) >= TRIES_OF_PAIR
        or sum(each[0] for each in tries) >= TRIES_OF_NAME
        or sum(each[1] for each in tries) >= TRIES_OF_ADDRESS
    ):
        raise Throttled(f"Too many wrong tries. Wait {PAUSE.seconds // 60} minutes, then try again.")
    session.add(Attempt(name_digest=name_digest, address=address, at=now()))


def signed_in(desk: Desk, secret: str) -> str | None:
    with desk.database.reading() as session:
        return session.scalar(select(SignIn.account).where(SignIn.digest == digest(secret), SignIn.expires_at > now()))


def sign_out(desk: Desk, secret: str) -> None:
    with desk.database.transaction() as session:
        session.execute(delete(SignIn).where(SignIn.digest == digest(secret)))


def add_token(desk: Desk, name: str, actor: str) -> str:
    """The token itself, which is not stored and cannot be shown again."""
    name, secret = checked_name(name), f"qp_{secrets.token_urlsafe(32)}"
    with desk.database.transaction() as session:
        if session.get(Token, name):
            raise QuoteproofError(f"The token {name} exists. Remove it first, or choose another name.")
        session.add(Token(name=name, digest=digest(secret), created_at=now()))
        audit.log(session, "token_added", actor=actor, name=name)
    return secret


def remove_token(desk: Desk, name: str, actor: str) -> None:
    with desk.database.transaction() as session:
        token = session.get(Token, checked_name(name))
        if token is None:
            raise QuoteproofError(f"There is no token {name}.")
        session.delete(token)
        audit.log(session, "token_removed", actor=actor, name=token.name)


def tokens(desk: Desk) -> Sequence[Token]:
    with desk.database.reading() as session:
        return session.scalars(select(Token).order_by(Token.name)).all()


def token_name(desk: Desk, secret: str) -> str | None:
    with desk.database.reading() as session:
        return session.scalar(select(Token.name).where(Token.digest == digest(secret)))
