import signal

import pytest

from tests.support.imap import Cutter
from tests.support.inbox import careful_reader, states
from tests.support.model import HANG_UP, RUBBISH, WEB_PAGE, ScriptedModel, http
from tests.support.program import Program, quoteproof, until
from tests.support.smtp import SmtpSink

NO_RETRIES = {"QUOTEPROOF_MODEL__RETRIES": "0", "QUOTEPROOF_MODEL__CONCURRENCY": "1"}


def test_imap_cut_mid_fetch(site):
    site.send(rounds=4)
    with Cutter(site.account, after_bytes=5000, times=None) as cutter:
        site.env |= cutter.account.environment()
        assert site.run_once().status == 1
        assert cutter.cuts >= 2
        assert not site.finished()
        cutter.times = cutter.cuts + 1
        assert site.run_once().status == 0
        assert cutter.cuts == cutter.times
    site.check()


@pytest.mark.parametrize("answer", [http(429, retry_after=30), http(500), HANG_UP], ids=["429", "500", "hang-up"])
def test_the_model_down(site, answer):
    site.send(rounds=2)
    with ScriptedModel(answer) as model:
        site.env |= model.env() | NO_RETRIES
        assert site.run_once().status == 1
        assert (states(site.desk), len(model.requests), site.keys) == (["waiting"] * 10, 3, {})
        model.default = careful_reader
        assert site.run_once().status == 0
        assert len(model.requests) == 3 + 8
    site.check()


@pytest.mark.parametrize("answer", [RUBBISH, WEB_PAGE], ids=["prose", "web page"])
def test_the_model_answering_rubbish(site, answer):
    site.send(rounds=1)
    with ScriptedModel(answer) as model:
        site.run_once(**model.env(), **NO_RETRIES)
    assert len(states(site.desk)) == 5
    assert set(states(site.desk)[:4]) <= {"review", "waiting"}
    assert site.keys == {}


def test_the_erp_down(site):
    site.send(rounds=2)
    site.down = True
    assert site.run_once().status == 1
    assert site.finished()
    site.down = False
    site.check()


def test_smtp_down(site):
    site.send(rounds=1)
    with SmtpSink() as smtp:
        site.env |= smtp.environment()
        smtp.down = True
        site.run_once()
        assert quoteproof("digest", "--send", env=site.env).status == 1
        site.send(rounds=1)
        site.run_once()
        site.check()
        smtp.down = False
        assert quoteproof("digest", "--send", env=site.env).status == 0
        assert len(smtp.messages) == 1


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
@pytest.mark.parametrize("command", ["run", "worker"])
def test_the_database_down(site, postgres, command):
    """It goes down while a mail is with the model."""

    def stop_the_database(call):
        postgres.stop()
        return careful_reader(call)

    site.send(rounds=2)
    with ScriptedModel(careful_reader) as model:
        model.script(careful_reader, stop_the_database)
        with Program(command, env=site.env | model.env() | NO_RETRIES) as program:
            until(lambda: "cannot be used" in program.log)
            try:
                down = site.run_once()
                assert (down.status, down.err.count("\n"), "cannot be used" in down.err) == (1, 1, True)
                site.send(rounds=1)
            finally:
                postgres.start()
            until(site.finished)
            assert program.end(signal.SIGTERM) == 0
    site.check()
