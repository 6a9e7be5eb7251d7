import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from config.errors import ServiceError
from config.settings.model import ModelSettings
from connectors.model import Client, check, pace
from rules import hashing
from tests.support.model import CUT_OFF, HANG_UP, REFUSAL, WEB_PAGE, Say, ScriptedModel, http

QUESTION = [{"role": "user", "content": "secret mail"}]
FORM = {"type": "object"}
OK = Say('{"ok": true}')


@pytest.fixture
def model():
    with ScriptedModel(OK) as server:
        yield server


@pytest.fixture(autouse=True)
def sleeps(monkeypatch):
    """The pauses that the client takes, on a clock that only they move."""
    taken = []
    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: sum(taken), sleep=taken.append))
    return taken


def ask(model, **settings):
    return Client(model.settings(**settings)).complete(QUESTION, FORM)


def test_asks_for_strict_json_and_logprobs_and_offers_no_tools(model):
    reply = ask(model, api_key="key-1\n", extra={"seed": 7})

    [request] = model.requests
    assert request.path == "/v1/chat/completions"
    assert request.headers["authorization"] == "Bearer key-1"
    assert request.body == {
        "model": "scripted",
        "messages": QUESTION,
        "max_tokens": 4096,
        "temperature": 0,
        "logprobs": True,
        "top_logprobs": 2,
        "seed": 7,
        "response_format": {"type": "json_schema", "json_schema": {"name": "reading", "strict": True, "schema": FORM}},
    }
    assert (reply.content, reply.fault) == (OK.content, None)
    assert reply.model == {"name": "scripted", "reported": "scripted-2027-01", "revision": "fp_1"}
    assert reply.calls[0]["request"] == hashing.of_data(request.body)


def test_takes_nothing_from_openai_variables(model, monkeypatch, caplog):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient\nHost: ambient")
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, "openai")

    ask(model)

    assert "ambient" not in str(model.requests)
    assert "authorization" not in model.requests[0].headers
    assert "secret mail" not in caplog.text


def test_does_not_follow_a_redirect(model):
    with ScriptedModel(OK) as elsewhere:
        model.script(Say(status=307, body=b"", headers={"Location": f"{elsewhere.url}/chat/completions"}))
        with pytest.raises(ServiceError, match="HTTP 307"):
            ask(model)
        assert elsewhere.requests == []


@pytest.mark.parametrize(("failure", "status"), [(http(500), 500), (http(429), 429), (HANG_UP, None), (WEB_PAGE, 200)])
def test_tries_again_after_a_passing_fault_and_records_every_call(model, sleeps, failure, status):
    model.script(failure, failure)
    assert [call["status"] for call in ask(model).calls] == [status, status, 200]
    assert sleeps == [0.5, 1.0]


def test_gives_up_after_the_set_number_of_retries(model):
    model.default = http(503, "secret mail")
    with pytest.raises(ServiceError, match="HTTP 503") as caught:
        ask(model, retries=1)
    assert len(model.requests) == 2
    assert not caught.value.permanent
    assert "secret" not in str(caught.value)


def test_sits_out_a_short_retry_after_and_hands_a_long_one_to_the_caller(model, sleeps):
    model.script(http(429, retry_after=3), http(429, retry_after=120))
    with pytest.raises(ServiceError) as caught:
        ask(model)
    assert (sleeps, caught.value.retry_after) == ([3], 120)


@pytest.mark.parametrize(
    ("failure", "advice"),
    [(http(401), "model.api_key"), (http(404), "model.base_url"), (http(400, "Model Not Exist"), "model.name")],
)
def test_a_wrong_setting_is_named_and_not_retried(model, failure, advice):
    model.default = failure
    with pytest.raises(ServiceError, match=advice) as caught:
        ask(model)
    assert caught.value.permanent
    assert len(model.requests) == 1


def test_a_slow_server_times_out(model):
    model.delay = 30
    with pytest.raises(ServiceError, match=r"within 0\.05 seconds"):
        ask(model, timeout=0.05, retries=0)


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (REFUSAL, "refused"),
        (Say("", finish_reason="content_filter"), "refused"),
        (CUT_OFF, "cut_off"),
        (http(400, "The maximum context length is 8192 tokens; lower max_completion_tokens"), "too_long"),
        (http(400, "Something else"), "not_accepted"),
    ],
)
def test_a_fault_of_one_mail_is_reported_and_not_raised(model, answer, fault):
    model.script(answer)
    assert ask(model).fault == fault


def test_drops_each_option_that_the_server_turns_down_and_remembers(model):
    def picky(request):
        if request.body["response_format"]["type"] == "json_schema":
            return http(400, "This response_format type is unavailable now")
        if "max_tokens" in request.body:
            return http(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return next((http(400, f"Unsupported: {n}") for n in ("temperature", "logprobs") if n in request.body), OK)

    model.default = picky
    client = Client(model.settings())
    assert [call["status"] for call in client.complete(QUESTION, FORM).calls] == [400, 400, 400, 400, 200]
    second = client.complete(QUESTION, FORM)
    assert len(second.calls) == 1
    assert second.parameters == {"max_completion_tokens": 4096, "response_format": "json_object", "votes": 1}


def test_keeps_the_schema_for_a_server_that_only_minds_bounded_lists(model):
    model.script(http(400, "Invalid schema for response_format: 'maxItems' is not permitted."))
    Client(model.settings()).complete(QUESTION, {"properties": {"a": {"type": "array", "maxItems": 3}}})
    sent = model.requests[1].body["response_format"]["json_schema"]["schema"]
    assert sent == {"properties": {"a": {"type": "array"}}}


def test_estimates_tokens_when_the_server_reports_none(model):
    model.script(Say('{"ok": true}', usage=False))
    [call] = ask(model).calls
    assert call["estimated"]
    assert call["prompt_tokens"] > 0 < call["completion_tokens"]


def test_runs_as_many_calls_at_once_as_allowed_and_no_more(model):
    together = threading.Barrier(3, timeout=30)

    def when_three_are_here(_):
        together.wait()
        return OK

    model.default, model.delay = when_three_are_here, 0.05
    client = Client(model.settings(concurrency=3, retries=0))
    with ThreadPoolExecutor(9) as pool:
        list(pool.map(lambda _: client.complete(QUESTION, FORM), range(9)))
    assert model.most_at_once == 3


def test_spaces_calls_to_the_rate(model, sleeps):
    client = Client(model.settings(requests_per_minute=30))
    for _ in range(3):
        client.complete(QUESTION, FORM)
    assert sleeps == [2, 2]


def test_check_passes_only_a_server_that_answers_in_json(model):
    check(model.settings())
    model.script(Say("Hello!"), http(400))
    with pytest.raises(ServiceError, match="not with JSON"):
        check(model.settings())
    with pytest.raises(ServiceError, match="HTTP 400"):
        check(model.settings())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"base_url": "localhost:11434"}, "must start with http"),
        ({"extra": {"tools": []}}, "may not set tools"),
        ({"votes": 7, "wordings": ["Read."]}, "needs 1 more"),
        ({"api_key": "schlüssel"}, "no key has"),
    ],
)
def test_settings_that_cannot_work_are_refused_on_load(change, cause):
    with pytest.raises(ValidationError, match=cause):
        ModelSettings(**{"base_url": "http://model.example/v1", "name": "m"} | change)
