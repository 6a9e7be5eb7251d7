import json
import stat
from base64 import urlsafe_b64decode

import pytest

from config.errors import ServiceError
from connectors import imap, oauth, smtp
from tests.support.imap import HOST, PASSWORD, Account, Cutter, dovecot, free_port
from tests.support.smtp import CLERK, SENDER, SmtpSink
from tests.support.tokens import CLIENT_SECRET, PERSON, token_service


@pytest.fixture
def tokens(monkeypatch):
    with token_service(monkeypatch) as service:
        yield service


@pytest.fixture(params=["microsoft", "google"])
def person(request, tokens, tmp_path):
    return mailbox(tokens.microsoft() if request.param == "microsoft" else tokens.google(tmp_path))


def mailbox(provider, username=PERSON, port=1):
    return Account(port, username).settings(password=None, oauth=provider)


def sign_in(box, folder):
    said = []
    oauth.sign_in(box.oauth, box.username, folder, 30, said.append)
    return " ".join(said)


def token(box, folder):
    return oauth.access_token(box.oauth, box.username, folder, 30)


def test_one_sign_in_opens_dovecot_and_smtp_by_xoauth2(person, tmp_path):
    sign_in(person, tmp_path)
    with Cutter(Account(dovecot().port, PERSON)) as relay:
        with imap.connect(person.model_copy(update={"port": relay.account.port}), tmp_path) as connection:
            assert connection.count("INBOX") == 0
        assert b"AUTHENTICATE XOAUTH2" in relay.sent
    with SmtpSink("starttls", PASSWORD) as sink:
        smtp.check(sink.settings(oauth=person.oauth, username=PERSON), tmp_path, [CLERK])
    assert sink.logins == [("XOAUTH2", PERSON)]


def test_each_rotated_refresh_token_is_saved_for_the_owner_alone(person, tokens, tmp_path):
    sign_in(person, tmp_path)
    assert [token(person, tmp_path) for _ in range(3)] == [PASSWORD] * 3
    assert [grant["refresh_token"] for grant in tokens.grants[1:]] == ["refresh-1", "refresh-2", "refresh-3"]
    (saved,) = (tmp_path / "tokens").iterdir()
    assert "refresh-4" in saved.read_text()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (saved, saved.parent)] == [0o600, 0o700]


def test_a_token_is_reused_while_it_lasts(person, tokens, tmp_path):
    tokens.lifetime = 3600
    sign_in(person, tmp_path)
    assert token(person, tmp_path) == token(person, tmp_path) == PASSWORD
    assert len(tokens.grants) == 1


def test_without_a_sign_in_the_error_names_the_command(person, tmp_path):
    with pytest.raises(ServiceError, match=r"not signed in. Run `quoteproof sign-in`") as caught:
        token(person, tmp_path)
    assert caught.value.permanent


def test_a_revoked_grant_asks_for_a_new_sign_in_which_mends_it(person, tokens, tmp_path):
    sign_in(person, tmp_path)
    tokens.refresh_token = "another"
    with pytest.raises(ServiceError, match=r"must sign in again.*revoked"):
        token(person, tmp_path)
    sign_in(person, tmp_path)
    assert token(person, tmp_path) == PASSWORD


def test_a_damaged_token_file_asks_for_a_new_sign_in(person, tmp_path):
    sign_in(person, tmp_path)
    next((tmp_path / "tokens").iterdir()).write_text('{"half')
    with pytest.raises(ServiceError, match="not signed in"):
        token(person, tmp_path)


def test_a_declined_sign_in_keeps_the_earlier_one(person, tokens, tmp_path):
    sign_in(person, tmp_path)
    tokens.declined = True
    with pytest.raises(ServiceError, match="sign"):
        sign_in(person, tmp_path)
    tokens.declined = False
    assert token(person, tmp_path) == PASSWORD


def test_a_token_that_the_mail_servers_refuse_is_a_failed_login(tokens, tmp_path):
    tokens.access_token = "stale"
    box = mailbox(tokens.microsoft(client_secret=CLIENT_SECRET), port=dovecot().port)
    with pytest.raises(ServiceError, match=r"login .* failed"), imap.connect(box, tmp_path):
        pass
    with SmtpSink("starttls", PASSWORD) as sink, pytest.raises(ServiceError, match="refused the login: 535"):
        smtp.check(sink.settings(oauth=box.oauth), tmp_path, [CLERK])
    assert sink.logins == [("XOAUTH2", SENDER)]


def test_a_shared_mailbox_is_opened_under_its_own_name_with_a_persons_token(tokens, tmp_path):
    shared = Account(dovecot().port, "shared@seller.example")
    shared.append(b"Subject: RFQ\r\n\r\nHello")
    said = sign_in(mailbox(tokens.microsoft()), tmp_path)
    assert "ABCD-1234" in said
    asked = set(tokens.visits[0]["scope"].split())
    assert {
        "https://outlook.office.com/IMAP.AccessAsUser.All",
        "https://outlook.office.com/SMTP.Send",
        "offline_access",
    } <= asked
    with imap.connect(mailbox(tokens.microsoft(account=PERSON), shared.username, shared.port), tmp_path) as connection:
        assert connection.count("INBOX") == 1


def test_a_microsoft_app_needs_no_person(tokens, tmp_path):
    assert token(mailbox(tokens.microsoft(client_secret=CLIENT_SECRET)), tmp_path) == PASSWORD
    (grant,) = tokens.grants
    assert (grant["grant_type"], grant["scope"]) == ("client_credentials", "https://outlook.office365.com/.default")


def test_signing_an_app_in_again_replaces_its_saved_token(tokens, tmp_path):
    box, tokens.lifetime = mailbox(tokens.microsoft(client_secret=CLIENT_SECRET)), 3600
    token(box, tmp_path)
    tokens.access_token = "with more permissions"
    assert token(box, tmp_path) == PASSWORD
    sign_in(box, tmp_path)
    assert token(box, tmp_path) == "with more permissions"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"client_secret": "old"}, r"refused the sign-in: The secret has expired\.$"),
        ({"tenant": "typo"}, "tenant typo"),
    ],
)
def test_a_wrong_app_setting_is_named(tokens, tmp_path, change, cause):
    with pytest.raises(ServiceError, match=cause):
        token(mailbox(tokens.microsoft(**{"client_secret": CLIENT_SECRET, **change})), tmp_path)


def test_an_unreachable_token_service_is_a_passing_fault(tokens, tmp_path):
    with pytest.raises(ServiceError, match="Cannot reach") as caught:
        token(mailbox(tokens.microsoft(authority=f"https://{HOST}:{free_port()}")), tmp_path)
    assert not caught.value.permanent


def test_gmail_signs_in_by_loopback_with_a_code_challenge(tokens, tmp_path):
    sign_in(mailbox(tokens.google(tmp_path)), tmp_path)
    (asked,) = tokens.visits
    assert asked["redirect_uri"].startswith(f"http://{HOST}:")
    assert (asked["scope"], asked["access_type"], asked["code_challenge_method"]) == (
        "https://mail.google.com/",
        "offline",
        "S256",
    )


def test_a_workspace_service_account_acts_for_the_mailbox(tokens, tmp_path):
    assert token(mailbox(tokens.google_service_account(tmp_path)), tmp_path) == PASSWORD
    claims = json.loads(urlsafe_b64decode(tokens.grants[0]["assertion"].split(".")[1] + "=="))
    assert (claims["sub"], claims["scope"]) == (PERSON, "https://mail.google.com/")


@pytest.mark.parametrize("content", ["", "[]", '{"web": {}}', '{"installed": {}}', '{"private_key": "x"}'])
def test_a_wrong_google_file_is_named(tokens, tmp_path, content):
    box = mailbox(tokens.google(tmp_path))
    box.oauth.client_file.write_text(content)
    with pytest.raises(ServiceError, match=r"Cannot use .*client\.json"):
        sign_in(box, tmp_path)
