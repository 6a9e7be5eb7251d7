from tests.support.web import client, desk

__all__ = ["client", "desk"]
