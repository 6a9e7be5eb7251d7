"""Settings come from `quoteproof.toml` and the environment, which wins."""

import os
import tomllib
from pathlib import Path
from zoneinfo import ZoneInfo

from platformdirs import user_config_path, user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict
from pydantic_settings import SettingsError as SourceError

from config.errors import SettingsError
from config.settings.desk import DeskSettings
from config.settings.erp import ErpSettings
from config.settings.limits import LimitSettings
from config.settings.mailbox import MailboxSettings
from config.settings.model import ModelSettings
from config.settings.outgoing import DigestSettings, SmtpSettings
from config.settings.service import ServiceSettings
from config.settings.web import WebSettings

FILE_NAME = "quoteproof.toml"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="QUOTEPROOF_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        hide_input_in_errors=True,
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("quoteproof"))
    database_url: str | None = None
    timezone: ZoneInfo = ZoneInfo("UTC")
    mailbox: MailboxSettings | None = None
    mailboxes: list[MailboxSettings] = []
    model: ModelSettings | None = None
    smtp: SmtpSettings | None = None
    erp: ErpSettings | None = None
    desk: DeskSettings = Field(default_factory=DeskSettings)
    digest: DigestSettings = Field(default_factory=DigestSettings)
    limits: LimitSettings = Field(default_factory=LimitSettings)
    service: ServiceSettings = Field(default_factory=ServiceSettings)
    web: WebSettings = Field(default_factory=WebSettings)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @property
    def all_mailboxes(self) -> list[MailboxSettings]:
        return [self.mailbox, *self.mailboxes] if self.mailbox else self.mailboxes

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir / 'quoteproof.db'}"


def settings_path() -> Path:
    """The file named by QUOTEPROOF_CONFIG, else the one in this folder, else the one in the user's settings folder."""
    if named := os.environ.get("QUOTEPROOF_CONFIG"):
        return Path(named)
    return Path(FILE_NAME) if Path(FILE_NAME).exists() else user_config_path("quoteproof") / FILE_NAME


def first_fault(error: ValidationError) -> str:
    """One line that names the place and the cause, and never the value, which may be a secret."""
    fault = error.errors()[0]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"]).lstrip(".")
    cause = "unknown name" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause


def load_settings() -> Settings:
    path = settings_path()
    try:
        wanted = path.exists() or os.environ.get("QUOTEPROOF_CONFIG")
        return Settings(**(tomllib.loads(path.read_text("utf-8-sig")) if wanted else {}))
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise SettingsError(f"Bad setting {first_fault(error)}.") from error
    except SourceError as error:
        raise SettingsError(f"Bad setting in the environment: {error}.") from error
