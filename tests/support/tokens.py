"""A stand-in for Microsoft's and Google's token services, over HTTPS on loopback. The real libraries talk to it."""

import json
import os
import socket
import ssl
import threading
import time
import webbrowser
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit
from urllib.request import urlopen

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.imap import HOST, PASSWORD, authority

PERSON = "ines@seller.example"
CLIENT_SECRET = "app-secret"


def _packed(**claims):
    return urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")


class TokenService(HTTPServer):
    """Each refresh token works once. Tokens last `lifetime` seconds: by default so briefly that each use refreshes."""

    def __init__(self):
        super().__init__((HOST, 0), _Handler)
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority()[0].issue_cert(HOST).configure_cert(context)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"https://{HOST}:{self.server_port}"
        self.grants, self.visits, self.refresh_token = [], [], None
        self.access_token, self.lifetime, self.declined = PASSWORD, 10, False

    def microsoft(self, **more):
        return {"provider": "microsoft", "client_id": "app", "tenant": "seller", "authority": self.url, **more}

    def google(self, folder):
        client = {
            "client_id": "app",
            "client_secret": CLIENT_SECRET,
            "auth_uri": self.url,
            "token_uri": f"{self.url}/token",
        }
        return self._google(folder, {"installed": client})

    def google_service_account(self, folder):
        key = rsa.generate_private_key(65537, 2048).private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        account = {"client_email": "app@seller.example", "private_key": key.decode(), "token_uri": f"{self.url}/token"}
        return self._google(folder, account)

    def _google(self, folder, content):
        (folder / "client.json").write_text(json.dumps(content))
        return {"provider": "google", "client_file": folder / "client.json"}

    def open(self, url, **_):
        """Play the browser, in which the person agrees and is sent back to the loopback address."""
        self.visits.append(asked := dict(parse_qsl(urlsplit(url).query)))
        back = (
            f"{asked['redirect_uri']}?state={asked['state']}&{'error=access_denied' if self.declined else 'code=yes'}"
        )
        threading.Thread(target=lambda: urlopen(back).close()).start()

    def answer(self, path, form):
        if path.endswith("openid-configuration") and path.startswith("/seller/"):
            ends = {
                f"{name}_endpoint": f"{self.url}/seller/{name}"
                for name in ("authorization", "token", "device_authorization")
            }
            return {**ends, "issuer": f"{self.url}/seller/v2.0"}
        if path.endswith("device_authorization"):
            self.visits.append(form)
            return {
                "user_code": "ABCD-1234",
                "device_code": "d",
                "verification_uri": self.url,
                "interval": 1,
                "expires_in": 60,
            }
        if not path.endswith("token"):
            return {"error": "invalid_tenant"}
        self.grants.append(form)
        if form.get("client_secret", CLIENT_SECRET) != CLIENT_SECRET:
            return {"error": "invalid_client", "error_description": "The secret has expired.\r\nTrace ID: 1"}
        if self.declined or form.get("refresh_token", self.refresh_token) != self.refresh_token:
            return {"error": "invalid_grant", "error_description": "The grant was revoked."}
        token = {"access_token": self.access_token, "token_type": "Bearer", "expires_in": self.lifetime}
        if form["grant_type"] == "client_credentials" or "assertion" in form:
            return token
        self.refresh_token = f"refresh-{len(self.grants)}"
        claims = _packed(aud="app", sub="1", preferred_username=PERSON, iat=time.time(), exp=time.time() + 600)
        person = {"id_token": f"{_packed()}.{claims}.", "client_info": _packed(uid="1", utid="seller")}
        return {**token, **person, "scope": self.visits[-1]["scope"], "refresh_token": self.refresh_token}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        answer = self.server.answer(urlsplit(self.path).path, form)
        body = json.dumps(answer).encode()
        self.send_response(400 if "error" in answer else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def token_service(monkeypatch):
    """While it runs, no name but loopback resolves, and an attempt at one fails the test."""
    strays, resolve = [], socket.getaddrinfo

    def only_loopback(host, *rest, **more):
        if host != HOST:
            strays.append(host)
            raise socket.gaierror(host)
        return resolve(host, *rest, **more)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(authority()[1]))
    with TokenService() as service:
        monkeypatch.setattr(webbrowser, "get", lambda *_: service)
        threading.Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()
    assert strays == []
