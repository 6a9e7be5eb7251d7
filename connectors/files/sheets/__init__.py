"""Spreadsheets and delimited text. Each format fills a Sheet, which lays itself out as a Part."""
