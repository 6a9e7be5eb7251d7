"""Changes `quoteproof.toml` without losing what it holds."""

import os
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from config.errors import SettingsError
from config.settings import Settings
from connectors.oauth.store import write_private


def read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot add to {path}: {error}. Mend it or move it away.") from error


def data_dir(saved: dict[str, Any]) -> Path:
    """Where sign-ins go. The settings as a whole may not load yet, which is why the user is here."""
    default = Settings.model_fields["data_dir"].get_default(call_default_factory=True)
    return Path(os.environ.get("QUOTEPROOF_DATA_DIR") or saved.get("data_dir") or default).expanduser()


def earlier(saved: dict[str, Any], mailbox: dict[str, Any]) -> dict[str, Any]:
    """What the file already says about this mailbox, apart from how it is reached."""
    old = next((box for box in _mailboxes(saved) if _same(box, mailbox)), {})
    return {name: old[name] for name in old if name not in ("port", "security", "password", "oauth", "ca_file")}


def with_mailbox(saved: dict[str, Any], mailbox: dict[str, Any]) -> dict[str, Any]:
    """The first mailbox is `[mailbox]`, which the environment can add to. Further ones are `[[mailboxes]]`."""
    boxes = _mailboxes(saved)
    place = next((index for index, box in enumerate(boxes) if _same(box, mailbox)), len(boxes))
    boxes[place : place + 1] = [mailbox]
    others = {name: value for name, value in saved.items() if name != "mailboxes"}
    return others | {"mailbox": boxes[0]} | ({"mailboxes": boxes[1:]} if boxes[1:] else {})


def write(path: Path, settings: dict[str, Any]) -> None:
    if path.exists():  # Its comments do not survive rewriting.
        write_private(path.with_name(f"{path.name}.bak"), path.read_text("utf-8-sig"))
    write_private(path.resolve(), tomli_w.dumps(settings))


def _mailboxes(saved: dict[str, Any]) -> list[dict[str, Any]]:
    return [*([saved["mailbox"]] if "mailbox" in saved else []), *saved.get("mailboxes", [])]


def _same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return all(str(one.get(name)).lower() == str(other.get(name)).lower() for name in ("host", "username"))
