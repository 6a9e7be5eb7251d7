"""An OpenAI-compatible model."""

from pydantic import PositiveInt, SecretStr

from config.settings.base import Group


class ModelSettings(Group):
    base_url: str
    name: str
    api_key: SecretStr | None = None
    concurrency: PositiveInt = 4
    daily_tokens: PositiveInt | None = None
