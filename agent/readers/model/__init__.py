"""Reading with a model. Asking gives answers that can be stored; interpreting them needs no model."""

from agent.readers.model.asking import ModelReader, tokens_of
from agent.readers.model.reading import interpret

__all__ = ["ModelReader", "interpret", "tokens_of"]
