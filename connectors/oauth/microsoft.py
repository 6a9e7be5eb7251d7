"""Microsoft 365 tokens, through msal: for a person who signed in once, or for the app itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msal
import requests

from config.settings.oauth import MicrosoftSettings
from connectors.network import Fault, one_line
from connectors.oauth.store import signed_out, token_path, write_private

MEND = "Check tenant, client_id and client_secret (secrets expire), and the app's permissions in Microsoft Entra."


def access_token(oauth: MicrosoftSettings, username: str, data_dir: Path, timeout: float) -> str:
    account = oauth.signer(username)
    with _application(oauth, account, data_dir, timeout) as app:
        if oauth.client_secret:
            return _own_token(app, oauth)
        # The file holds one sign-in, whose name may differ from the mailbox's address.
        people = app.get_accounts()
        answer = app.acquire_token_silent_with_error(_scopes(oauth), people[0]) if people else None
        if not answer:
            raise signed_out(account)
        if answer.get("error") in ("invalid_grant", "interaction_required"):
            raise signed_out(account, f"must sign in again ({_cause(answer)})")
        return _token(answer)


def sign_in(
    oauth: MicrosoftSettings, username: str, data_dir: Path, timeout: float, say: Callable[[str], None]
) -> None:
    """The device-code flow, which also works on a server with no browser."""
    account = oauth.signer(username)
    with _application(oauth, account, data_dir, timeout, fresh=True) as app:
        if oauth.client_secret:  # A saved token would lack the permissions granted since.
            _own_token(app, oauth)
            return
        flow = app.initiate_device_flow(_scopes(oauth))
        if "user_code" not in flow:
            raise _refusal(flow)
        say(f"Open {flow['verification_uri']}, enter the code {flow['user_code']} and sign in as {account}.")
        _token(app.acquire_token_by_device_flow(flow))


@contextmanager
def _application(
    oauth: MicrosoftSettings, account: str, data_dir: Path, timeout: float, *, fresh: bool = False
) -> Iterator[Any]:
    path = token_path(data_dir, "microsoft", account)
    cache = msal.SerializableTokenCache()
    if not fresh:
        with suppress(FileNotFoundError, ValueError):  # A damaged file is as good as no sign-in.
            cache.deserialize(path.read_text("utf-8"))
    build = msal.ConfidentialClientApplication if oauth.client_secret else msal.PublicClientApplication
    try:
        app = build(
            oauth.client_id,
            client_credential=oauth.client_secret.get_secret_value() if oauth.client_secret else None,
            authority=f"{oauth.authority.rstrip('/')}/{oauth.tenant}",
            instance_discovery=False,  # Otherwise msal reports any other authority to the global cloud.
            token_cache=cache,
            timeout=timeout,
        )
        try:
            yield app
        finally:
            app.http_client.close()
    except (requests.RequestException, msal.exceptions.MsalError, RuntimeError) as error:
        raise Fault(f"Cannot reach {oauth.authority}: {type(error).__name__}.", "Check the network.") from error
    except ValueError as error:
        raise Fault(f"{oauth.authority} gave no sign-in details for the tenant {oauth.tenant}.", MEND) from error
    if cache.has_state_changed:
        write_private(path, cache.serialize())


def _own_token(app: Any, oauth: MicrosoftSettings) -> str:
    return _token(app.acquire_token_for_client([f"{oauth.resource or 'https://outlook.office365.com'}/.default"]))


def _scopes(oauth: MicrosoftSettings) -> list[str]:
    resource = oauth.resource or "https://outlook.office.com"
    return [f"{resource}/IMAP.AccessAsUser.All", f"{resource}/SMTP.Send"]


def _token(answer: dict[str, str]) -> str:
    if "access_token" not in answer:
        raise _refusal(answer)
    return answer["access_token"]


def _cause(answer: dict[str, str]) -> str:
    return one_line((answer.get("error_description") or answer.get("error") or "no token").splitlines()[0])


def _refusal(answer: dict[str, str]) -> Fault:
    passing = answer.get("error") in ("temporarily_unavailable", "server_error")
    return Fault(f"Microsoft refused the sign-in: {_cause(answer)}.", MEND, permanent=not passing)
