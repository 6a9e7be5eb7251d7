"""Gives each number its role, and says how much the rest look like requested quantities."""

from rules.items.quantities.context import CONTEXT_ROLES
from rules.items.quantities.strength import PERHAPS, PLACED, SURE
from rules.items.quantities.weighing import free_numbers, weigh

__all__ = ["CONTEXT_ROLES", "PERHAPS", "PLACED", "SURE", "free_numbers", "weigh"]
