"""Access tokens for XOAUTH2. A provider's library is imported only when that provider is used."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from threading import Lock

from config.settings.oauth import OAuthSettings
from connectors.network import Fault

# A poll and a digest that refreshed at the same moment could save the older refresh token last.
_refreshing = Lock()


def access_token(oauth: OAuthSettings, username: str, data_dir: Path, timeout: float) -> str:
    """A token that is valid now. It never asks anyone anything."""
    with _refreshing:
        try:
            return str(import_module(f"{__name__}.{oauth.provider}").access_token(oauth, username, data_dir, timeout))
        except OSError as error:
            mend = "Sign in as the user who runs the service."
            raise Fault(f"Cannot read the saved sign-in of {username}: {error.strerror}.", mend) from error


def sign_in(oauth: OAuthSettings, username: str, data_dir: Path, timeout: float, say: Callable[[str], None]) -> None:
    """Lead a person through the provider's sign-in, and save its tokens."""
    import_module(f"{__name__}.{oauth.provider}").sign_in(oauth, username, data_dir, timeout, say)
