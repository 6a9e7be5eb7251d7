"""Readers propose values with quotes. They decide nothing."""
