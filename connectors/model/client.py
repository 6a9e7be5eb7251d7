"""Calls the model: paced, with bounded retries, and with every request on record."""

import logging
import re
import time
import weakref
from typing import Any

import openai
from pydantic import ValidationError

from config import VERSION
from config.errors import ServiceError
from config.settings.model import ModelSettings
from connectors.model.dialect import Dialect
from connectors.model.pace import Pace
from connectors.model.reply import Call, Completion, Fault, Reply
from rules import hashing

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 10.0  # A longer wait is left to the queue, so that it ties up no thread.
LONGEST_RETRY_AFTER = 3600.0
_BYTES_PER_TOKEN = 3

_TOO_LONG = re.compile(r"context.(length|size|window)|too long|too many tokens")
_BAD_SETTING = re.compile(r"model.not.(found|exist)|invalid.model|api.key")
_ADVICE = {
    401: "Check model.api_key.",
    402: "Check the account's balance.",
    403: "Check model.api_key and its rights.",
    404: "Check model.name, and model.base_url, which often ends in /v1.",
}


class Client:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._dialect = Dialect.of(settings)
        self._pace = Pace(settings.concurrency, settings.requests_per_minute)
        self._openai = _connect(settings)
        weakref.finalize(self, self._openai.close)

    def complete(self, messages: list[dict[str, str]], schema: dict[str, Any]) -> Reply:
        """Raises ServiceError if the server is of no use to any mail. A fault of this one mail is in the reply."""
        calls: list[Call] = []
        failures = 0
        while True:
            dialect = self._dialect
            parameters = dialect.parameters(self._settings, schema)
            reply = Reply(calls, self._shown(parameters, dialect))
            try:
                status, body = self._post({"model": self._settings.name, "messages": messages, **parameters}, calls)
                if status == 200:
                    return self._read(body, reply, sum(len(message["content"].encode()) for message in messages))
                complaint = body.decode(errors="replace").lower()
                if not _TOO_LONG.search(complaint) and (simpler := dialect.without(complaint)):
                    if self._dialect is dialect:
                        self._dialect = simpler
                    continue
                reply.fault = _fault(status, complaint)
                return reply
            except ServiceError as error:
                pause = error.retry_after or min(FIRST_PAUSE * 2**failures, LONGEST_PAUSE)
                failures += 1
                if error.permanent or failures > self._settings.retries or pause > LONGEST_PAUSE:
                    raise
                self._pace.pause(pause)

    def _shown(self, parameters: dict[str, Any], dialect: Dialect) -> dict[str, Any]:
        return parameters | {"response_format": dialect.response_format, "votes": self._settings.votes}

    def _post(self, request: dict[str, Any], calls: list[Call]) -> tuple[int, bytes]:
        """The answer, or the server's complaint about this request. Its words may quote mail, so no error has them."""
        call = Call(
            status=None,
            seconds=0,
            request=hashing.of_data(request),
            response=None,
            prompt_tokens=0,
            completion_tokens=0,
            estimated=False,
        )
        calls.append(call)
        with self._pace.turn():
            began = time.monotonic()
            try:
                status, body, wait = 200, self._openai.post("/chat/completions", body=request, cast_to=bytes), ""
            except openai.APIStatusError as error:
                status, body, wait = (
                    error.status_code,
                    error.response.content,
                    error.response.headers.get("retry-after", ""),
                )
            except openai.APITimeoutError:
                raise ServiceError(f"The model did not answer within {self._settings.timeout:g} seconds.") from None
            except openai.APIConnectionError as error:
                raise ServiceError(f"Cannot reach the model: {error.__cause__ or error}.") from None
            finally:
                call["seconds"] = round(time.monotonic() - began, 3)
        call["status"], call["response"] = status, hashing.of_bytes(body)
        if status in (200, 400, 413, 422):
            return status, body
        passing = status in (408, 409, 429) or status >= 500
        raise ServiceError(
            f"The model server answered HTTP {status}. {_ADVICE.get(status, '')}".strip(),
            permanent=not passing,
            retry_after=min(float(wait), LONGEST_RETRY_AFTER) if re.fullmatch(r"\d+(\.\d+)?", wait) else None,
        )

    def _read(self, body: bytes, reply: Reply, prompt_bytes: int) -> Reply:
        try:
            completion = Completion.model_validate_json(body)
        except ValidationError:
            raise ServiceError("The model server's answer is not a chat completion. Check model.base_url.") from None
        choice, usage, call = completion.choices[0], completion.usage, reply.calls[-1]
        reply.content, reply.fault = choice.message.content or "", choice.fault
        reply.tokens = (choice.logprobs and choice.logprobs.content) or []
        reply.model = {
            "name": self._settings.name,
            "reported": completion.model,
            "revision": completion.system_fingerprint,
        }
        if usage and usage.prompt_tokens:
            call["prompt_tokens"], call["completion_tokens"] = usage.prompt_tokens, usage.completion_tokens
        else:  # The budget must still run down.
            call["prompt_tokens"] = prompt_bytes // _BYTES_PER_TOKEN
            call["completion_tokens"] = len(reply.content.encode()) // _BYTES_PER_TOKEN
            call["estimated"] = True
        return reply


def _fault(status: int, complaint: str) -> Fault:
    if status == 413 or _TOO_LONG.search(complaint):
        return "too_long"
    if _BAD_SETTING.search(complaint):
        message = f"The model server answered HTTP {status}. Check model.name and model.api_key."
        raise ServiceError(message, permanent=True)
    return "refused" if "content_filter" in complaint else "not_accepted"


def _connect(settings: ModelSettings) -> openai.OpenAI:
    own = {"Accept": "application/json", "User-Agent": f"quoteproof/{VERSION}"}
    if settings.api_key:
        own["Authorization"] = f"Bearer {settings.api_key.get_secret_value()}"

    def keep_own_headers(request: Any) -> None:
        # The library adds keys and headers from OPENAI_* variables, which were set for some other server.
        for name in set(request.headers) - {"content-length"}:
            del request.headers[name]
        request.headers.update({"Host": request.url.netloc.decode(), "Content-Type": "application/json", **own})

    logging.getLogger("openai").setLevel(logging.WARNING)  # OPENAI_LOG=debug would log the mail.
    return openai.OpenAI(
        base_url=settings.base_url,
        api_key="replaced",
        timeout=openai.Timeout(settings.timeout, connect=min(settings.timeout, 10)),
        max_retries=0,
        http_client=openai.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": [keep_own_headers]}),
    )


def check(settings: ModelSettings) -> None:
    """Ask the model a trifle in the way that mail is asked. Raises ServiceError."""
    schema = {
        "type": "object",
        "properties": {"ok": {"type": "boolean"}},
        "required": ["ok"],
        "additionalProperties": False,
    }
    question = [{"role": "user", "content": 'Answer with this JSON and nothing else: {"ok": true}'}]
    reply = Client(settings.model_copy(update={"retries": 0})).complete(question, schema)
    if (status := reply.calls[-1]["status"]) != 200:
        advice = "Check model.name, model.max_tokens and model.extra."
        raise ServiceError(f"The model server answered HTTP {status}. {advice}", permanent=True)
    if reply.fault or "{" not in reply.content:
        raise ServiceError("The model answers, but not with JSON. Check model.response_format and model.max_tokens.")
