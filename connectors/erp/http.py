"""HTTP for connectors: no retries, no redirects, and faults that say whether waiting helps."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx

from config import VERSION
from config.errors import ServiceError
from connectors.erp.base import Connector

Json = Any
_trusted = cache(httpx.create_ssl_context)  # Loading the certificates takes longer than most calls.
_PASSING = {408, 423, 425, 429}


class Fault(ServiceError):
    """`unanswered`: the call may have taken effect. `down`: other calls would fare no better now."""

    def __init__(
        self, message: str, *, unanswered: bool = False, down: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(message, retry_after=retry_after)
        self.unanswered = unanswered
        self.down = down


def one_line(text: object) -> str:
    """Another system's words, fit for a page or a terminal."""
    words = re.sub(r"</?[a-zA-Z][^<>]*>", " ", str(text)[:4000]).split()
    return "".join(filter(str.isprintable, " ".join(words)))[:500]


def _retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("retry-after", "").strip()
    try:
        if value.isdecimal():
            return float(value)
        return max(0, (parsedate_to_datetime(value).replace(tzinfo=UTC) - datetime.now(UTC)).total_seconds())
    except ValueError:
        return None


class Http:
    def __init__(self, owner: Connector, explain: Callable[[Json], object] = str) -> None:
        """`explain` finds the system's own message in an error's JSON body."""
        self._title, self._explain = owner.title, explain
        headers = {"User-Agent": f"quoteproof/{VERSION}"}
        client = httpx.Client(timeout=owner.settings.timeout_seconds, headers=headers, verify=_trusted())
        self._client = owner.resources.enter_context(client)

    def request(self, method: str, url: str, **options: Any) -> httpx.Response:
        # Messages leave out the URL, which may hold a token.
        try:
            response = self._client.request(method, url, **options)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise Fault(f"Cannot reach {self._title}: {one_line(error)}.", down=True) from error
        except httpx.TimeoutException as error:
            raise Fault(f"No answer from {self._title} in time.", unanswered=True, down=True) from error
        except httpx.HTTPError as error:
            raise Fault(f"The connection to {self._title} broke before its answer.", unanswered=True) from error
        self.judge(response)
        return response

    def json(self, method: str, url: str, **options: Any) -> Json:
        try:
            return self.request(method, url, **options).json()
        except ValueError as error:
            raise Fault(f"The answer from {self._title} is not JSON. Check erp.url.", unanswered=True) from error

    def judge(self, response: httpx.Response) -> None:
        if response.is_success:
            return
        status, wait = response.status_code, _retry_after(response)
        try:
            words = one_line(self._explain(response.json()))
        except (ValueError, LookupError, TypeError, AttributeError):
            words = one_line(response.text)
        if 300 <= status < 400:
            words = "a redirect, which is not followed. Set erp.url to the final address."
        elif status == 401:
            words += " Check erp.username and erp.secret."
        message = f"HTTP {status} from {self._title}: {words.strip() or response.reason_phrase}"
        if status < 500 and status not in _PASSING:
            raise ServiceError(message, permanent=True)
        # A gateway's error says nothing of what the server behind it did.
        busy = status == 429 or wait is not None
        raise Fault(message, unanswered=status >= 500 and not busy, down=busy, retry_after=wait)
