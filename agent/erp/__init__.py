"""From a verified or approved record to the ERP: matching, the outbox, and pushing."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent.service.desk import Desk


def check(desk: "Desk") -> str:
    """One line on what works. Otherwise it raises an error that says what to mend. Nothing is delivered."""
    from agent.erp import directory
    from connectors.erp import connect

    settings = desk.settings.erp
    if not settings:
        return "No ERP is configured, so nothing is pushed."
    with connect(settings) as connector:
        found = f"{connector.check()}."
    return f"{found} {directory.refresh(desk)}" if directory.is_needed(settings) else found
