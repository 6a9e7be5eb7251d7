"""The lines that a mail asks for or bills, and the numbers in it that are something else."""

from rules.items.line import Change, Concern, Line
from rules.items.reader import Items

__all__ = ["Change", "Concern", "Items", "Line"]
