"""A drop folder: one CSV file for each version of a record."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from config.errors import ServiceError
from connectors.erp.base import Connector, Parcel, Trail
from connectors.erp.tables import columns, rows, write_csv
from rules.mentions.numbers import plain_decimal


class Folder(Connector):
    title = "the drop folder"

    @contextmanager
    def _folder(self) -> Iterator[Path]:
        assert self.settings.folder
        try:
            # Not its parents: a share that is not mounted must fail, and not fill a local folder that nobody reads.
            self.settings.folder.mkdir(exist_ok=True)
            yield self.settings.folder
        except OSError as error:
            raise ServiceError(f"Cannot write to {self.settings.folder}: {error.strerror}.") from error

    def check(self) -> str:
        with self._folder() as folder, TemporaryFile(dir=folder):
            return f"{folder} can be written to"

    def send(self, parcel: Parcel, trail: Trail, keep: Callable[[], None]) -> str:
        table = [{"key": parcel.key, **row} for row in rows(parcel.record, parcel.result, parcel.schema)]
        names = columns([parcel.schema], ["key"])
        if order := parcel.order:
            names += ["erp_customer", "erp_item", "erp_quantity", "erp_unit"]
            for row in table:
                row["erp_customer"] = order.customer.id if order.customer else ""
            for row, line in zip(table, order.lines, strict=False):
                row |= {
                    "erp_item": line.item.code,
                    "erp_quantity": plain_decimal(line.quantity),
                    "erp_unit": line.item.unit,
                }
        name = f"{parcel.result.kind}-{parcel.delivery}.csv"
        with self._folder() as folder:
            # An importer that watches the folder never sees half a file.
            unfinished = folder / f".{name}.part"
            with unfinished.open("wb") as file:
                write_csv(file, names, table)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(folder / name)
        trail.reference = name
        return ""
