import re

import pytest
from typer.testing import CliRunner

from agent.cli.app import build
from config.errors import SettingsError
from config.settings import load_settings
from tests.support.imap import HOST, free_port, new_account
from tests.support.model import Say, ScriptedModel, http
from tests.support.smtp import SmtpSink


def doctor(environment):
    done = CliRunner().invoke(build(), ["doctor"], env=environment, catch_exceptions=False)
    return done.exit_code, done.output


def states(output, state):
    return re.findall(rf"^{state} +(\w+)", output, re.MULTILINE)


def model_at(model):
    return {"QUOTEPROOF_MODEL__BASE_URL": model.settings().base_url, "QUOTEPROOF_MODEL__NAME": "reader"}


def test_with_no_settings_nothing_fails_and_it_points_to_init():
    code, output = doctor({})
    assert (code, states(output, "off")) == (0, ["Mailbox", "SMTP", "Model", "ERP"])
    assert "quoteproof init" in output


def test_working_services_pass_and_no_mail_is_sent_or_marked(tmp_path):
    account = new_account()
    account.append(b"Subject: RFQ\r\n\r\nHello")
    erp = {"QUOTEPROOF_ERP__KIND": "csv", "QUOTEPROOF_ERP__FOLDER": str(tmp_path)}
    with SmtpSink() as sink, ScriptedModel() as model:
        model.script(Say('{"ok": true}'))
        code, output = doctor(account.environment() | sink.environment() | model_at(model) | erp)
    assert code == 0, output
    assert states(output, "ok") == ["Settings", "Schemas", "Database", "Mailbox", "SMTP", "Digest", "Model", "ERP"]
    assert "web.public_url" in output
    assert (sink.raw, account.flags()) == ([], [set()])


def test_every_failure_is_shown_with_its_remedy_and_without_the_secret():
    wrong = {
        "QUOTEPROOF_MAILBOX__PASSWORD": "wrong-horse",
        "QUOTEPROOF_ERP__KIND": "odoo",
        "QUOTEPROOF_ERP__URL": f"http://{HOST}:{free_port()}",
        "QUOTEPROOF_ERP__SECRET": "wrong-horse",
    }
    with ScriptedModel() as model:
        model.script(http(401))
        code, output = doctor(new_account().environment() | SmtpSink().environment() | model_at(model) | wrong)
    assert (code, states(output, "FAIL")) == (1, ["Mailbox", "SMTP", "Model", "ERP"])
    remedies = re.findall(r"^FAIL.*\n +(Check \S+)", output, re.MULTILINE)
    assert remedies == ["Check username", "Check host", "Check model.base_url", "Check the"]
    assert "wrong-horse" not in output


def test_a_damaged_database_does_not_hide_the_other_checks(tmp_path):
    (tmp_path / "bad.db").write_text("This is no database. " * 100)
    code, output = doctor({"QUOTEPROOF_DATABASE_URL": "sqlite:///bad.db"} | new_account().environment())
    assert (code, states(output, "FAIL")) == (1, ["Database"])
    assert "Mailbox" in states(output, "ok")


def test_recipients_without_a_server_fail():
    code, output = doctor({"QUOTEPROOF_DIGEST__TO": "clerk@seller.example"})
    assert (code, states(output, "FAIL")) == (1, ["SMTP"])


def test_a_password_that_others_can_read_is_pointed_out(tmp_path):
    file = tmp_path / "quoteproof.toml"
    file.write_text(f'[mailbox]\nhost = "{HOST}"\nport = {free_port()}\nusername = "sales"\npassword = "x"')
    file.chmod(0o644)
    assert "chmod 600" in doctor({})[1]
    file.chmod(0o600)
    assert "chmod" not in doctor({})[1]


@pytest.mark.parametrize(
    "to", ["a@x.example,b@x.example", " a@x.example; b@x.example;", "Ines <a@x.example>, b@x.example"]
)
def test_recipients_may_be_typed_as_in_a_mail_program(monkeypatch, to):
    monkeypatch.setenv("QUOTEPROOF_DIGEST__TO", to)
    assert load_settings().digest.to == ["a@x.example", "b@x.example"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[digest]\nto = "ines"', "digest.to: not a mail address"),
        ('[digest]\nto = "a@x.example b@x.example"', "digest.to: not a mail address"),
        ('[digest]\ncron = "daily"', "digest.cron: needs five parts"),
        ('[mailbox]\nhost = "h"\nusername = "u"', "mailbox: a mailbox needs password or oauth"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, cause):
    (tmp_path / "quoteproof.toml").write_text(text)
    with pytest.raises(SettingsError, match=cause):
        load_settings()
