import re
import stat
import tomllib
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from agent.cli.app import build
from agent.setup.presets import PRESETS
from config.errors import SettingsError
from config.settings import load_settings, settings_path
from tests.support.imap import HOST, PASSWORD, Account, authority, dovecot, new_account
from tests.support.smtp import CLERK, SENDER, SmtpSink
from tests.support.tokens import CLIENT_SECRET, PERSON, token_service

NO_DIGESTS = ["n", "UTC"]


def init(*answers):
    return CliRunner().invoke(build(), ["init"], input="".join(f"{answer}\n" for answer in answers))


def plain(account, password=PASSWORD, folders=""):
    login = [3, account.username, HOST, 3, account.port, password]
    return [*login, folders] if password == PASSWORD else login


def test_answers_are_tested_and_saved_for_the_owner_alone():
    account = new_account()
    account.append(b"Subject: RFQ\r\n\r\nHello")
    with SmtpSink() as sink:
        done = init(*plain(account), "y", CLERK, SENDER, "", 3, sink.port, 3, "europe/berlin")
    assert done.exit_code == 0, done.output
    assert "1 in INBOX" in done.output
    assert f"takes mail from {SENDER}" in done.output
    assert PASSWORD not in done.output
    assert sink.raw == []
    assert stat.S_IMODE(settings_path().stat().st_mode) == 0o600
    settings = load_settings()
    assert (settings.mailbox, settings.smtp) == (account.settings(), sink.settings(ca_file=None))
    assert (settings.digest.to, settings.timezone.key) == ([CLERK], "Europe/Berlin")


def test_after_a_wrong_password_only_that_need_be_typed_again():
    done = init(*plain(new_account(), "wrong"), 1, "", "", "", "", PASSWORD, "", *NO_DIGESTS)
    assert "Check username and password" in done.output
    assert load_settings().mailbox.password.get_secret_value() == PASSWORD


@pytest.mark.parametrize(("last", "saved"), [([3], False), ([], False), ([2, "", *NO_DIGESTS], True)])
def test_failing_answers_are_saved_only_on_request(last, saved):
    done = init(*plain(new_account(), "wrong"), *last)
    assert (done.exit_code == 0, settings_path().exists()) == (saved, saved)


def test_a_mistyped_folder_shows_the_folders_and_is_asked_again():
    account = new_account()
    account.append(folder="Anfragen")
    done = init(*plain(account, folders="INBOX, Anfrage"), 1, "INBOX, Anfragen", *NO_DIGESTS)
    assert re.search("some of these: .*Anfragen", done.output)
    assert load_settings().mailbox.folders == ["INBOX", "Anfragen"]


def test_a_mistyped_choice_or_zone_is_asked_again():
    done = init("outlook", *plain(new_account()), "n", "Berlin time", "America/New York")
    assert "Type a number from 1 to 3" in done.output
    assert load_settings().timezone.key == "America/New_York"


def test_a_refused_certificate_leads_to_the_question_for_an_authority():
    first = [3, "sales", HOST, 1, dovecot(tls=True).tls_port, PASSWORD]
    done = init(*first, 1, "", "", "", "", authority()[1], "", "", *NO_DIGESTS)
    assert done.output.index("not trusted") < done.output.index("Works.")
    assert load_settings().mailbox.ca_file == authority()[1].resolve()


def test_a_second_run_adds_or_replaces_a_mailbox_and_keeps_everything_else():
    path, account = settings_path(), new_account()
    account.append(folder="RFQ")
    path.parent.mkdir(parents=True)
    old = f'host = "{HOST}"\nusername = "{account.username}"\npassword = "old"\nsince_days = 7\nfolders = ["RFQ"]'
    path.write_text(f'# mine\ntimezone = "Asia/Shanghai"\n[web]\nport = 9000\n[mailbox]\n{old}\n')
    init(*plain(account), "n")
    assert "# mine" in path.with_name("quoteproof.toml.bak").read_text()
    init(*plain(Account(dovecot().port, "second")), "n")
    settings = load_settings()
    assert (settings.web.port, settings.timezone.key) == (9000, "Asia/Shanghai")
    assert settings.mailbox == account.settings(since_days=7, folders=["RFQ"])
    assert [mailbox.username for mailbox in settings.mailboxes] == ["second"]


def test_a_damaged_settings_file_is_not_overwritten(tmp_path):
    (tmp_path / "quoteproof.toml").write_text("[mailbox")
    assert isinstance(init().exception, SettingsError)
    assert (tmp_path / "quoteproof.toml").read_text() == "[mailbox"


@pytest.fixture
def provider(monkeypatch):
    """The presets, pointed at servers on loopback."""
    imap = Account(dovecot().port, "").table()
    with token_service(monkeypatch) as tokens, SmtpSink("starttls", PASSWORD) as sink:
        for name, more in (("microsoft", {"authority": tokens.url}), ("gmail", {})):
            local = replace(
                PRESETS[name],
                imap={key: imap[key] for key in ("host", "port", "security")},
                smtp={"host": HOST, "port": sink.port},
                oauth=PRESETS[name].oauth | more,
            )
            monkeypatch.setitem(PRESETS, name, local)
        monkeypatch.setenv("SSL_CERT_FILE", str(authority()[1]))
        yield tokens, sink


@pytest.mark.parametrize(
    ("answers", "login"),
    [
        ([1, PERSON, 1, "seller", "app", ""], ("XOAUTH2", PERSON)),
        ([1, "shared-box@seller.example", 1, "seller", "app", PERSON], ("XOAUTH2", PERSON)),
        ([1, PERSON, 2, "seller", "app", CLIENT_SECRET], ("XOAUTH2", PERSON)),
        ([2, PERSON, 1, PASSWORD], ("PLAIN", PERSON)),
        ([2, PERSON, 2, "'client.json'"], ("XOAUTH2", PERSON)),
    ],
    ids=["delegated", "shared", "unattended", "app password", "loopback"],
)
def test_a_preset_asks_for_no_server_and_sets_up_mailbox_and_digest(provider, tmp_path, answers, login):
    tokens, sink = provider
    tokens.google(tmp_path)
    done = init(*answers, "", "y", CLERK, "UTC")
    assert done.output.count("Works.") == 3, done.output
    assert sink.logins == [login]
    assert CliRunner().invoke(build(), ["doctor"]).exit_code == 0
    assert "refresh" not in str(tomllib.loads(settings_path().read_text()))


def test_sign_in_mends_a_revoked_grant_with_one_visit_for_mailbox_and_sender(provider):
    tokens, _ = provider
    init(1, PERSON, 1, "seller", "app", "", "", "y", CLERK, "UTC")
    tokens.refresh_token, tokens.visits = "another", []
    assert "Run `quoteproof sign-in`" in CliRunner().invoke(build(), ["doctor"]).output
    assert "ABCD-1234" in CliRunner().invoke(build(), ["sign-in"]).output
    assert len(tokens.visits) == 1
    assert CliRunner().invoke(build(), ["doctor"]).exit_code == 0


def test_sign_in_without_oauth_says_so():
    assert "uses OAuth" in str(CliRunner().invoke(build(), ["sign-in"]).exception)
