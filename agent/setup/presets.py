"""What is known about each mail provider."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Preset:
    title: str
    ways: dict[str, str]  # How one can sign in.
    imap: dict[str, Any] = field(default_factory=dict)
    smtp: dict[str, Any] = field(default_factory=dict)
    oauth: dict[str, Any] = field(default_factory=dict)
    hint: str = ""


PRESETS = {
    "microsoft": Preset(
        "Microsoft 365",
        {"person": "A person signs in once", "app": "Unattended, with the app's own secret"},
        {"host": "outlook.office365.com"},
        {"host": "smtp.office365.com"},
        {"provider": "microsoft"},
        "Microsoft 365 needs an app registration in Microsoft Entra. docs/connecting.md has the steps.",
    ),
    "gmail": Preset(
        "Gmail or Google Workspace",
        {"password": "App password", "client_file": "With the JSON file of an OAuth client or service account"},
        {"host": "imap.gmail.com"},
        {"host": "smtp.gmail.com"},
        {"provider": "google"},
        "An app password is quickest: myaccount.google.com/apppasswords makes one.",
    ),
    "imap": Preset("Another IMAP server", {"password": "Password"}),
}
