"""Digests and alerts that were sent."""
