"""Lines from sentences, lists and labelled blocks."""

from rules.items.prose.lead_ins import role_of_lead_in
from rules.items.prose.naming import subject_of
from rules.items.prose.reading import guess_lines, read_lines

__all__ = ["guess_lines", "read_lines", "role_of_lead_in", "subject_of"]
