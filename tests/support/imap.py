"""Real IMAP servers on loopback: Dovecot, or pymap where Dovecot is missing.

`new_account()` gives an empty mailbox on a server that the whole test process shares.
"""

import atexit
import grp
import os
import pwd
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import trustme
from imapclient import IMAPClient

from config.settings.mailbox import MailboxSettings
from tests.support.needs import need

HOST = "127.0.0.1"
PASSWORD = "secret"
DOVECOT = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
# pymap's password hash takes a third of a second for each login, and has no option.
PYMAP = """
import functools, pymap.config, pymap.main
pymap.config.BuiltinHash = functools.partial(pymap.config.BuiltinHash, rounds=1)
pymap.main.main()
"""
CONFIG = """
protocols = imap
listen = 127.0.0.1
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
{tls}
disable_plaintext_auth = no
auth_failure_delay = 0
auth_cache_size = 0
auth_mechanisms = plain xoauth2
auth_username_chars =
default_login_user = {login_user}
default_internal_user = {internal_user}
default_internal_group = {internal_group}
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={mail_user} gid={mail_group} home={folder}/mail/%u
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


@cache
def authority():
    """The test authority, and its certificate as a file."""
    folder = Path(tempfile.mkdtemp(prefix="ca-"))
    atexit.register(shutil.rmtree, folder)
    ca = trustme.CA()
    ca.cert_pem.write_to_path(folder / "ca.pem")
    return ca, folder / "ca.pem"


def _start(command, port):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    atexit.register(lambda: (process.terminate(), process.wait()))
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection((HOST, port), 30) as probe:
            if probe.recv(4) == b"* OK":
                return
        time.sleep(0.05)
    raise RuntimeError(f"{command} did not start")


@dataclass(frozen=True)
class Dovecot:
    port: int
    tls_port: int
    folder: Path


@cache
def dovecot(tls=False, certified=HOST, password=PASSWORD):
    """Any user name logs in, with the password as password or as XOAUTH2 token."""
    need(DOVECOT, "Dovecot")
    folder = Path(tempfile.mkdtemp(prefix="imap-", dir="/tmp"))  # Short, because it holds Unix sockets.
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    folder.chmod(0o755)
    user, group = pwd.getpwuid(os.getuid()).pw_name, grp.getgrgid(os.getgid()).gr_name
    root = os.getuid() == 0
    users = ("dovenull", "dovecot", "dovecot", "nobody", "nogroup") if root else (user, user, group, user, group)
    names = dict(zip(("login_user", "internal_user", "internal_group", "mail_user", "mail_group"), users, strict=True))
    (folder / "mail").mkdir()
    shutil.chown(folder / "mail", names["mail_user"], names["mail_group"])
    server = Dovecot(free_port(), free_port() if tls else 0, folder)
    security = "ssl = no"
    if tls:
        certificate = authority()[0].issue_cert(certified)
        certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
        certificate.private_key_pem.write_to_path(folder / "key.pem")
        security = f"ssl = yes\nssl_cert = <{folder}/cert.pem\nssl_key = <{folder}/key.pem"
    (folder / "dovecot.conf").write_text(
        CONFIG.format(tls=security, password=password, **names, **vars(server)), "utf-8"
    )
    _start([DOVECOT, "-F", "-c", folder / "dovecot.conf"], server.port)
    return server


@cache
def _pymap():
    port = free_port()
    services = [word for name in ("admin", "managesieve", "swim") for word in ("--no-service", name)]
    program = [sys.executable, "-c", PYMAP]
    backend = ["dict", "--demo-user", "sales", "--demo-password", PASSWORD]
    _start([*program, "--host", HOST, "--port", str(port), "--no-tls", *services, *backend], port)
    return port


@dataclass(frozen=True)
class Account:
    port: int
    username: str
    password: str = PASSWORD

    def settings(self, **changes):
        return MailboxSettings(**{**self.table(), **changes})

    def table(self):
        return {
            "host": HOST,
            "port": self.port,
            "username": self.username,
            "password": self.password,
            "security": "none",
        }

    def environment(self):
        return {f"QUOTEPROOF_MAILBOX__{name.upper()}": str(value) for name, value in self.table().items()}

    @contextmanager
    def client(self):
        with IMAPClient(HOST, self.port, ssl=False, timeout=60) as client:
            client.plain_login(self.username, self.password)
            yield client

    def append(self, *mails, folder="INBOX", when=None):
        with self.client() as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for raw in mails:
                client.append(folder, raw, msg_time=when)

    def flags(self, folder="INBOX"):
        """The flags of each mail, apart from Recent."""
        with self.client() as client:
            client.select_folder(folder, readonly=True)
            return [set(flags) - {rb"\Recent"} for flags in client.get_flags(client.search()).values()]

    def renumber(self, folder):
        """Rebuild a folder other than INBOX with the same mail, which changes its UIDVALIDITY."""
        with self.client() as client:
            client.normalise_times = False
            client.select_folder(folder, readonly=True)
            mails = client.fetch(client.search(), ["BODY.PEEK[]", "INTERNALDATE"])
            client.select_folder("INBOX", readonly=True)
            client.delete_folder(folder)
            client.create_folder(folder)
            for mail in mails.values():
                client.append(folder, mail[b"BODY[]"], msg_time=mail[b"INTERNALDATE"])


def new_account():
    if DOVECOT or os.environ.get("CI"):
        return Account(dovecot().port, f"sales-{uuid.uuid4().hex[:8]}@seller.example")
    account = Account(_pymap(), "sales")  # pymap has one user, so it is emptied instead.
    with account.client() as client:
        client.select_folder("INBOX")
        client.delete_messages(client.search())
        client.expunge()
        for _, _, name in client.list_folders():
            if name != "INBOX":
                client.delete_folder(name)
    return account


class Cutter:
    """A relay that cuts a connection after so many bytes from the server, `times` times (None: always).

    Use it in a `with`, and poll `cutter.account`. `sent` is all that clients said. `on_cut` runs at each cut.
    """

    def __init__(self, account, after_bytes=float("inf"), times=1, on_cut=lambda: None):
        self.after_bytes, self.times, self.cuts, self.sent = after_bytes, times, 0, b""
        self._on_cut, self._target = on_cut, account.port
        self._listener = socket.create_server((HOST, 0))
        self._listener.settimeout(0.05)
        self.account = replace(account, port=self._listener.getsockname()[1])
        self._open = True
        self._threads = [threading.Thread(target=self._accept, daemon=True)]

    def __enter__(self):
        self._threads[0].start()
        return self

    def __exit__(self, *_):
        self._open = False
        for thread in self._threads:
            thread.join(30)
        self._listener.close()

    def _accept(self):
        while self._open:
            with suppress(TimeoutError):
                self._threads.append(
                    threading.Thread(target=self._relay, args=self._listener.accept()[:1], daemon=True)
                )
                self._threads[-1].start()

    def _relay(self, client):
        with client, socket.create_connection((HOST, self._target)) as server, suppress(OSError):
            left = self.after_bytes
            while self._open:
                for side in select.select([client, server], [], [], 0.05)[0]:
                    if not (data := side.recv(65536)):
                        return
                    if side is client:
                        self.sent += data
                        server.sendall(data)
                    elif len(data) > left and (self.times is None or self.cuts < self.times):
                        client.sendall(data[:left])
                        self.cuts += 1
                        self._on_cut()
                        return
                    else:
                        left = max(left - len(data), 0)
                        client.sendall(data)
