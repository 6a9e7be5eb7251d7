"""Queries for the outbox and for the local copy of the ERP's lists."""
