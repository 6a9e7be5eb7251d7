"""Reads spreadsheets, delimited text, PDF, Word files and pictures into Parts."""

from connectors.files.errors import Unreadable
from connectors.files.formats import sniff
from connectors.files.reading import read

__all__ = ["Unreadable", "read", "sniff"]
