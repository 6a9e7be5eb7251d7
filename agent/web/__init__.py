"""The review pages and the JSON API."""

from agent.web.server import serve_in_thread

__all__ = ["serve_in_thread"]
