"""Who is at the terminal, for the audit trail."""

import getpass


def actor() -> str:
    try:
        return f"terminal:{getpass.getuser()}"
    except (KeyError, OSError):  # A container's user may have no name.
        return "terminal"
