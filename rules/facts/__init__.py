"""Finds what a mail states about each header field of a schema, and what it states about other things."""

from rules.facts.fact import OTHER, Fact
from rules.facts.register import Facts

__all__ = ["OTHER", "Fact", "Facts"]
