"""Pure logic: the document and record types, typed mentions, checks, guards and routing."""
