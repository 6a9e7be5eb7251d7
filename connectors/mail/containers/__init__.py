"""Formats that hold mail or other files."""
