"""The ERP's customers and items, and a request in the ERP's own terms."""

from decimal import Decimal
from typing import NamedTuple

from pydantic import BaseModel


class Customer(NamedTuple):
    id: str
    name: str
    code: str = ""
    addresses: tuple[str, ...] = ()  # Mail addresses or bare domains, as someone typed them.

    @property
    def label(self) -> str:
        return f"{self.name} ({self.code})" if self.code and self.code != self.name else self.name


class Item(NamedTuple):
    id: str
    code: str
    name: str = ""
    unit: str = ""  # The name of the unit that it is sold in.
    unit_id: str = ""

    @property
    def identity(self) -> str:
        return self.code or self.name

    @property
    def label(self) -> str:
        return " ".join(dict.fromkeys(filter(None, [self.code, self.name])))


class Sold(NamedTuple):
    """One line of a past order."""

    customer: str
    item: str
    quantity: Decimal
    unit_id: str


class Line(BaseModel):
    item: Item
    quantity: Decimal  # In the item's unit.


class Order(BaseModel):
    """What a draft quotation is made from. It has no place for a price: prices are the ERP's."""

    customer: Customer | None = None
    lines: list[Line] = []
    rfq_number: str = ""
    notes: list[str] = []
