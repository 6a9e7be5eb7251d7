"""Photos, screenshots and scans."""

from connectors.files.images.scans import Scans, read, read_pasted

__all__ = ["Scans", "read", "read_pasted"]
