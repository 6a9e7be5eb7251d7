"""The review pages and the JSON API."""

from agent.web.server import serve, serve_in_thread

__all__ = ["serve", "serve_in_thread"]
