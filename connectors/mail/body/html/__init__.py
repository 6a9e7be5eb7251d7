"""Lays out HTML as text with its tables, and labels what is hidden or struck through."""
