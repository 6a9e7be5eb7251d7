"""Document schemas. The built-in kinds are files of the same form that users write."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from config.errors import SettingsError
from config.settings import first_fault
from config.settings.base import Group

BUILT_IN = Path(__file__).parent / "schemas"

FieldType = Literal[
    "text", "company", "person", "place", "name", "product", "colors", "terms",
    "identifier", "awb", "containers", "incoterm", "currency",
    "quantity", "number", "amount", "date",
]  # fmt: skip


class FieldSpec(Group):
    type: FieldType = "text"
    title: str = ""
    description: str = ""
    labels: list[str] = []
    key: bool = False
    required: bool = False
    copy_only: bool = False


class Schema(Group):
    kind: str
    title: str = ""
    description: str = ""
    instructions: str = ""
    cues: list[str] = []
    fields: dict[str, FieldSpec] = {}
    items: dict[str, FieldSpec] = {}
    requires_items: bool = False
    requires_one_of: list[str] = []
    item_requires_one_of: list[str] = []

    def spec(self, path: str) -> FieldSpec:
        """The field that a path such as `eta` or `items[2].quantity` names."""
        holder, _, name = path.rpartition(".")
        return (self.items if holder else self.fields)[name]


Schemas = dict[str, Schema]


def _read(path: Path) -> Schema:
    try:
        return Schema.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise SettingsError(f"Cannot read schema {path}: {error}.") from error
    except ValidationError as error:
        raise SettingsError(f"Bad schema {path}: {first_fault(error)}.") from error


@cache
def load_schemas(folder: Path | None = None) -> Schemas:
    """The built-in kinds, and those in the user's folder."""
    paths = [*sorted(BUILT_IN.glob("*.toml")), *(sorted(folder.glob("*.toml")) if folder else [])]
    return {schema.kind: schema for schema in map(_read, paths)}
