"""The rules and computed fields of users' own schemas."""

from config.schema import Schema
from rules.record import Result


def apply(result: Result, schema: Schema) -> None:
    """Add the schema's computed fields to a result, and hold or reject what breaks its rules."""
