"""Drives a connector without a database."""

from decimal import Decimal
from uuid import uuid4

import pytest

from config.errors import ServiceError
from config.schema import load_schemas
from connectors.erp.base import Parcel, Trail
from rules.matching.types import Line, Order
from rules.record import Field, Result

NOTE = "Line 1: Target price: 1.99 EUR & " + "a long remark " * 9


class Request:
    """Sends versions of one request, and keeps its trail as the outbox would."""

    def __init__(self, connector):
        self.connector, self.trail, self.key = connector, Trail(), f"QP-{uuid4().hex[:20].upper()}"
        self._lists = None

    def order(self, lines):
        if not self.connector.settings.makes_drafts:
            return None
        self._lists = self._lists or (list(self.connector.customers()), list(self.connector.items()))
        customer = next(customer for customer in self._lists[0] if customer.code == "C1")
        items = {item.code: item for item in self._lists[1]}
        items["GONE"] = items["HX-4410"]._replace(id="9999")
        return Order(
            customer=customer, lines=[Line(item=items[c], quantity=Decimal(q)) for c, q in lines], notes=[NOTE]
        )

    def send(self, *lines, version=1):
        def field(value):
            return Field(status="verified", value=str(value), normalized=str(value))

        result = Result(kind="rfq", items=[{"part_number": field(c), "quantity": field(q)} for c, q in lines])
        parcel = Parcel(self.key, f"{self.key}-{version}", 1, False, result, load_schemas()["rfq"], self.order(lines))
        return self.connector.send(parcel, self.trail, lambda: None)

    def fails(self, *lines, version=1):
        with pytest.raises(ServiceError) as caught:
            self.send(*lines, version=version)
        return caught.value
