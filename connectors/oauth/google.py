"""Gmail tokens, through google-auth: for a person who signed in once, or for a Workspace service account."""

import json
import webbrowser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import requests
from google.auth.exceptions import RefreshError, TransportError
from google.auth.transport.requests import Request
from google.oauth2 import credentials, service_account
from google_auth_oauthlib.flow import InstalledAppFlow, WSGITimeoutError
from oauthlib.oauth2 import OAuth2Error

from config.settings.oauth import GoogleSettings
from connectors.network import Fault, one_line
from connectors.oauth.store import signed_out, token_path, write_private

SCOPES = ["https://mail.google.com/"]
BROWSER_SECONDS = 600
MEND = "Download the JSON file of a desktop OAuth client, or a service account's key, and name it in client_file."


def access_token(oauth: GoogleSettings, username: str, data_dir: Path, timeout: float) -> str:
    client, path = _client(oauth), token_path(data_dir, "google", username)
    unattended = "private_key" in client
    grant = _service_account(oauth, client, username) if unattended else _saved(path, username, client)
    if not grant.valid:
        try:
            with requests.Session() as session:
                grant.refresh(partial(Request(session), timeout=timeout))
        except TransportError as error:
            raise Fault("Cannot reach Google's sign-in service.", "Check the network.") from error
        except RefreshError as error:
            cause = one_line(error.args[0])
            if unattended or error.retryable:
                mend = f"A service account needs domain-wide delegation for {SCOPES[0]}."
                raise Fault(f"Google refused the sign-in: {cause}.", mend, permanent=not error.retryable) from error
            raise signed_out(username, f"must sign in again ({cause})") from error
        if not unattended:
            write_private(path, grant.to_json())
    return str(grant.token)


def sign_in(oauth: GoogleSettings, username: str, data_dir: Path, timeout: float, say: Callable[[str], None]) -> None:
    """The loopback flow, because Google's device flow refuses Gmail's scope."""
    client = _client(oauth)
    if "private_key" in client:
        access_token(oauth, username, data_dir, timeout)
        return
    say(f"Sign in as {username} in a browser on this machine.")
    try:
        flow = InstalledAppFlow.from_client_config(client, SCOPES, autogenerate_code_verifier=True)
    except ValueError as error:
        raise _unusable(oauth, "it is incomplete") from error
    try:
        with flow.oauth2session:
            grant = flow.run_local_server(
                host="127.0.0.1",
                port=0,
                open_browser=_has_browser(),
                timeout_seconds=BROWSER_SECONDS,
                authorization_prompt_message="If none opens, visit {url}",
                success_message="You may close this window and return to Quoteproof.",
                login_hint=username,
                prompt="consent",  # Without it, a second sign-in gets no refresh token.
            )
    # oauthlib raises a Warning when the person withholds the scope.
    except (OAuth2Error, requests.RequestException, WSGITimeoutError, Warning) as error:
        raise signed_out(username, f"did not finish signing in ({one_line(error)})") from error
    write_private(token_path(data_dir, "google", username), grant.to_json())


def _has_browser() -> bool:
    try:
        return bool(webbrowser.get())
    except webbrowser.Error:
        return False


def _client(oauth: GoogleSettings) -> dict[str, Any]:
    try:
        client = json.loads(oauth.client_file.expanduser().read_bytes())
    except OSError as error:
        raise _unusable(oauth, str(error.strerror)) from error
    except ValueError as error:
        raise _unusable(oauth, "it is not JSON") from error
    if not isinstance(client, dict) or not {"installed", "private_key"} & client.keys():
        raise _unusable(oauth, "it holds neither a desktop client nor a service account")
    return client


def _service_account(oauth: GoogleSettings, client: dict[str, Any], username: str) -> Any:
    build: Any = service_account.Credentials.from_service_account_info
    try:
        return build(client, scopes=SCOPES, subject=username)
    except ValueError as error:
        raise _unusable(oauth, "its key is incomplete") from error


def _saved(path: Path, username: str, client: dict[str, Any]) -> Any:
    load: Any = credentials.Credentials.from_authorized_user_file
    try:
        saved = load(path)
    except (FileNotFoundError, ValueError) as error:
        raise signed_out(username) from error
    # Loading forgets the client's own token address, and changing that forgets the expiry.
    grant = saved.with_token_uri(client["installed"].get("token_uri", saved.token_uri))
    grant.expiry = saved.expiry
    return grant


def _unusable(oauth: GoogleSettings, cause: str) -> Fault:
    return Fault(f"Cannot use {oauth.client_file}: {cause}.", MEND, permanent=True)
