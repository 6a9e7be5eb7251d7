"""A real SMTP server on loopback, which keeps what it is sent."""

import ssl
from base64 import b64decode
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from config.settings.outgoing import SmtpSettings
from tests.support.imap import HOST, authority, free_port

SENDER = "quoteproof@seller.example"
CLERK = "clerk@seller.example"


class SmtpSink:
    """Use it in a `with`. While `down` is true it answers 451. `secret` is the password or XOAUTH2 token it wants."""

    def __init__(self, security="none", secret=None, port=None):
        self.security, self.secret, self.port = security, secret, port or free_port()
        self.raw, self.recipients, self.logins, self.unknown, self.down = [], [], [], set(), False

    def __enter__(self):
        options = {"authenticator": self._check_password, "auth_require_tls": self.security == "starttls"}
        if self.security != "none":
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority()[0].issue_cert(HOST).configure_cert(context)
            options["ssl_context" if self.security == "tls" else "tls_context"] = context
        self._controller = Controller(self, HOST, self.port, ready_timeout=60, server_hostname="sink", **options)
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    @property
    def messages(self):
        return [message_from_bytes(raw, policy=policy.default) for raw in self.raw]

    def table(self):
        return {"host": HOST, "port": self.port, "security": self.security, "sender": SENDER}

    def settings(self, **changes):
        return SmtpSettings(**{**self.table(), "ca_file": authority()[1], **changes})

    def environment(self):
        smtp = {f"QUOTEPROOF_SMTP__{name.upper()}": str(value) for name, value in self.table().items()}
        return {**smtp, "QUOTEPROOF_DIGEST__TO": CLERK}

    def _check_password(self, server, session, envelope, mechanism, given):
        self.logins.append((mechanism, given.login.decode()))
        return AuthResult(success=given.password.decode() == self.secret, handled=False)

    async def auth_XOAUTH2(self, server, words):
        user, bearer, *_ = b64decode(words[1]).decode().split("\1")
        self.logins.append(("XOAUTH2", user.removeprefix("user=")))
        if bearer == f"auth=Bearer {self.secret}":
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')  # As Gmail does.
        return AuthResult(success=False, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.secret and not session.authenticated:
            return "530 Authentication required"
        if address in self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.down:
            return "451 Try again later"
        self.raw.append(envelope.content)
        self.recipients.append(envelope.rcpt_tos)
        return "250 OK"
