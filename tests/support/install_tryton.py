"""Builds the Tryton that the tests push to: `python tests/support/install_tryton.py`.

Tryton is GPL, so it gets an environment of its own, outside the checkout, and is only ever spoken to over HTTP.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

SERIES = "8.2"
PASSWORD = "correct horse battery"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
HOME = Path(os.environ.get("TRYTON_TEST_DIR") or CACHE / "quoteproof-tests" / f"tryton-{SERIES}")
PROGRAMS, TEMPLATE = HOME / "venv" / "bin", HOME / "template.sqlite"


def configure(folder, port=0):
    path = folder / "trytond.conf"
    path.write_text(f"[web]\nlisten = 127.0.0.1:{port}\n[database]\nuri = sqlite://\npath = {folder}\n")
    return path


def install():
    if TEMPLATE.exists():
        return
    subprocess.run([sys.executable, "-m", "venv", "--clear", HOME / "venv"], check=True)
    packages = [f"trytond=={SERIES}.*", f"trytond_sale=={SERIES}.*"]
    subprocess.run([PROGRAMS / "pip", "install", "--quiet", *packages], check=True)
    with TemporaryDirectory() as name:
        folder = Path(name)
        database, secret = folder / "erp.sqlite", folder / "password"
        database.touch()
        secret.write_text(PASSWORD)
        options = ["-d", "erp", "-u", "sale", "--activate-dependencies", "--email", "admin@example.com", "-p"]
        command = [PROGRAMS / "trytond-admin", "-c", configure(folder), *options]
        subprocess.run(command, check=True, env=os.environ | {"TRYTONPASSFILE": str(secret)})
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        # The template appears last and whole, so that a broken-off build is done again.
        Path(shutil.copy(database, HOME / "unfinished.sqlite")).replace(TEMPLATE)


if __name__ == "__main__":
    install()
    print(f"Tryton {SERIES} is in {HOME}")
