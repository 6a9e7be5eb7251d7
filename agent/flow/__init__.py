"""From raw mail to a routed result."""

from agent.flow.job import Context, Outcome, Wait
from agent.flow.runner import Flow

__all__ = ["Context", "Flow", "Outcome", "Wait"]
