"""Any OpenAI-compatible chat server."""

from connectors.model.client import Client, check
from connectors.model.reply import Call, Reply, Token

__all__ = ["Call", "Client", "Reply", "Token", "check"]
