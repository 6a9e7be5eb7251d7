"""What one server accepts. It starts from the settings, and gives up an option when the server names it in an error."""

import logging
from dataclasses import dataclass, replace
from typing import Any

from config.settings.model import ModelSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dialect:
    response_format: str
    temperature: float | str
    logprobs: bool
    max_tokens_name: str
    max_items: bool = True

    @staticmethod
    def of(settings: ModelSettings) -> "Dialect":
        return Dialect(settings.response_format, settings.temperature, settings.logprobs, settings.max_tokens_name)

    def parameters(self, settings: ModelSettings, schema: dict[str, Any]) -> dict[str, Any]:
        parameters: dict[str, Any] = {self.max_tokens_name: settings.max_tokens}
        if self.temperature != "default":
            parameters["temperature"] = self.temperature
        if self.logprobs:
            parameters |= {"logprobs": True, "top_logprobs": 2}
        if self.response_format != "text":
            parameters["response_format"] = {"type": self.response_format}
        if self.response_format == "json_schema":
            schema = schema if self.max_items else _unbounded(schema)
            parameters["response_format"]["json_schema"] = {"name": "reading", "strict": True, "schema": schema}
        return parameters | settings.extra

    def without(self, complaint: str) -> "Dialect | None":
        """This dialect less the option that the server complains of, if it names one."""
        change: dict[str, Any]
        if "logprobs" in complaint and self.logprobs:
            change = {"logprobs": False}
        elif "temperature" in complaint and self.temperature != "default":
            change = {"temperature": "default"}
        elif "max_completion_tokens" in complaint and self.max_tokens_name == "max_tokens":
            change = {"max_tokens_name": "max_completion_tokens"}
        elif "maxitems" in complaint and self.max_items:
            change = {"max_items": False}
        elif ("response_format" in complaint or "json_schema" in complaint) and self.response_format != "text":
            change = {"response_format": "json_object" if self.response_format == "json_schema" else "text"}
        else:
            return None
        log.warning("The model server turned down an option. Going on with %s = %s.", *next(iter(change.items())))
        return replace(self, **change)


def _unbounded(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return {name: _unbounded(inner) for name, inner in schema.items() if name != "maxItems"}
