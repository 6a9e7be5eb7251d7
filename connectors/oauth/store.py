"""Files that hold secrets."""

import os
import re
import tempfile
from pathlib import Path

from connectors.network import Fault


def write_private(path: Path, text: str) -> None:
    """Readable by the owner from the first byte, and never half written: a lost refresh token means a new sign-in."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.touch(mode=0o600)
            with draft.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise Fault(f"Cannot write {path}: {error.strerror}.", "Check the folder's owner and free space.") from error


def token_path(data_dir: Path, provider: str, account: str) -> Path:
    return data_dir / "tokens" / re.sub(r"[^\w@.+-]", "_", f"{provider}-{account.lower()}.json")


def signed_out(account: str, cause: str = "is not signed in") -> Fault:
    return Fault(
        f"{account} {cause}. Run `quoteproof sign-in`.", "Sign in as the user who runs the service.", permanent=True
    )
