"""Rebuilds lines and tables from words placed on a page, whether a PDF or OCR placed them."""
