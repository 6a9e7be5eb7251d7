"""Matching a request to the ERP's customers, items and units. What is only near is never a match."""
