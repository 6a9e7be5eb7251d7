"""Trains the second reader. `make train` runs it on the project's labelled mail."""
