"""Turns the body of a mail into a Part: text, tables and zones."""
