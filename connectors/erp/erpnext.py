"""ERPNext, over Frappe's REST API."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from html import escape
from urllib.parse import quote

from config.settings.erp import ErpSettings
from connectors.erp.drafts import DraftErp, Quotation, StoredLine, customer_id, number, pages
from connectors.erp.http import Http, Json
from rules.matching.types import Customer, Item, Order, Sold

KEY_FIELD = "custom_quoteproof_key"  # Quotation has no field for an outside reference, so an administrator adds this.


def _explain(body: Json) -> object:
    """Messages for people are JSON objects, inside a JSON list, inside the JSON answer."""
    messages = [json.loads(message)["message"] for message in json.loads(body.get("_server_messages", "[]"))]
    return " ".join(messages) or body.get("exception") or body["exc_type"]


class ErpNext(DraftErp):
    title = "ERPNext"

    def __init__(self, settings: ErpSettings) -> None:
        super().__init__(settings)
        self._http = Http(self, _explain)
        token = f"token {settings.username}:{settings.secret.get_secret_value()}"
        self._headers = {"Authorization": token, "Accept": "application/json"}

    def _call(self, method: str, *path: str, **options: Json) -> Json:
        url = "/".join([self.settings.address, "api/resource", *(quote(step, safe="") for step in path)])
        return self._http.json(method, url, headers=self._headers, **options)["data"]

    def _rows(self, doctype: str, filters: Json, fields: list[str], order: str = "creation asc") -> Iterator[Json]:
        query = {"filters": json.dumps(filters), "fields": json.dumps(fields), "order_by": f"`tab{doctype}`.{order}"}
        return pages(
            lambda at, size: self._call("GET", doctype, params=query | {"limit_start": at, "limit_page_length": size})
        )

    @cached_property
    def _company(self) -> str:
        return str(self.one_company({row["name"]: row["name"] for row in self._rows("Company", [], ["name"])}))

    def check(self) -> str:
        with self.understood():
            return f"{super().check()} of {self._company}"

    def customers(self) -> Iterator[Customer]:
        mails = defaultdict(list)
        linked = [["Dynamic Link", "link_doctype", "=", "Customer"]]
        for row in self._rows("Contact", linked, ["email_id", "`tabDynamic Link`.link_name"]):
            mails[row["link_name"]].append(row["email_id"] or "")
        for row in self._rows("Customer", [["disabled", "=", 0]], ["name", "customer_name", "email_id"]):
            yield Customer(row["name"], row["customer_name"], row["name"], (row["email_id"] or "", *mails[row["name"]]))

    def items(self) -> Iterator[Item]:
        filters = [["disabled", "=", 0], ["is_sales_item", "=", 1], ["has_variants", "=", 0]]
        for row in self._rows("Item", filters, ["name", "item_name", "stock_uom", "sales_uom"]):
            unit = row["sales_uom"] or row["stock_uom"]
            yield Item(row["name"], row["name"], row["item_name"], unit, unit)

    def history(self) -> Iterator[Sold]:
        fields = ["customer", *(f"`tabSales Order Item`.{name}" for name in ("item_code", "qty", "uom"))]
        for row in self._rows("Sales Order", [["docstatus", "=", 1]], fields, "creation desc"):
            yield Sold(row["customer"], row["item_code"], number(row["qty"]), row["uom"])

    def find(self, key: str) -> Quotation | None:
        row = next(self._rows("Quotation", [[KEY_FIELD, "=", key]], ["name"]), None)
        if not row:
            return None
        name = row["name"]
        found = self._call("GET", "Quotation", name)
        lines = [StoredLine(i["item_code"], number(i["qty"]), i["uom"], number(i["rate"])) for i in found["items"]]
        link = f"{self.settings.address}/app/quotation/{quote(name, safe='')}"
        return Quotation(name, link, found["docstatus"] == 0, found["party_name"], lines, [name, found["modified"]])

    def prepare(self, key: str, order: Order, found: Quotation | None) -> Callable[[], object]:
        # With no rate, ERPNext takes it from the price list, and nothing we send can become a list price.
        items = [{"item_code": i.item.id, "qty": float(i.quantity), "uom": i.item.unit_id} for i in order.lines]
        items[0]["additional_notes"] = escape("\n".join(order.notes), quote=False)
        if found:
            name, modified = found.raw
            # Frappe refuses the change if `modified` has moved since it was read.
            return lambda: self._call("PUT", "Quotation", name, json={"items": items, "modified": modified})
        body = {"quotation_to": "Customer", "party_name": customer_id(order), "company": self._company, KEY_FIELD: key}
        return lambda: self._call("POST", "Quotation", json=body | {"items": items})
