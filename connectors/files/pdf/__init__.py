"""PDF files, through PDFium."""

from connectors.files.pdf.document import read, render_page

__all__ = ["read", "render_page"]
