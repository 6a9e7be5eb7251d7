"""Odoo: JSON-2 from version 19, and JSON-RPC, which signs in with a user name, up to 18."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from config.settings.erp import ErpSettings
from connectors.erp.drafts import DraftErp, Quotation, StoredLine, customer_id, number, pages
from connectors.erp.http import Http, Json
from rules.matching.types import Customer, Item, Order, Sold

# Not write_date, which also moves when someone merely previews or follows a quotation.
_HEADER = [
    "name",
    "state",
    "partner_id",
    "client_order_ref",
    "pricelist_id",
    "payment_term_id",
    "validity_date",
    "note",
]
_LINE = ["name", "display_type", "product_id", "product_uom_qty", "price_unit", "discount"]


def _id(related: Json) -> str:
    """A relation reads as [id, name], or as false."""
    return str(related[0]) if related else ""


class Odoo(DraftErp):
    title = "Odoo"

    def __init__(self, settings: ErpSettings) -> None:
        super().__init__(settings)
        self._http = Http(self, lambda body: body["message"])
        self._secret = settings.secret.get_secret_value()

    def _rpc(self, service: str, method: str, *args: Json) -> Json:
        params = {"service": service, "method": method, "args": [self.settings.database, *args]}
        body = {"jsonrpc": "2.0", "method": "call", "id": 1, "params": params}
        answer = self._http.json("POST", f"{self.settings.address}/jsonrpc", json=body)
        if "error" in answer:
            raise self.refusal(answer["error"]["data"]["message"])
        return answer["result"]

    @cached_property
    def _user(self) -> int:
        if user := self._rpc("common", "authenticate", self.settings.username, self._secret, {}):
            return int(user)
        raise self.refusal("sign-in refused. Check erp.username and erp.secret.")

    def _call(self, model: str, method: str, positional: Json = None, **named: Json) -> Json:
        """`positional` holds, by name and in order, the arguments that RPC takes only by place."""
        positional = positional or {}
        if self.settings.username:
            return self._rpc(
                "object", "execute_kw", self._user, self._secret, model, method, [*positional.values()], named
            )
        headers = {"Authorization": f"bearer {self._secret}"}
        if self.settings.database:
            headers["X-Odoo-Database"] = self.settings.database
        url = f"{self.settings.address}/json/2/{model}/{method}"
        return self._http.json("POST", url, json=positional | named, headers=headers)

    def _rows(self, model: str, domain: Json, fields: list[str], order: str = "id") -> Iterator[Json]:
        query = {"domain": domain, "fields": fields, "order": order}
        return pages(lambda offset, limit: self._call(model, "search_read", offset=offset, limit=limit, **query))

    @cached_property
    def _unit(self) -> str:
        """The name of a line's unit field, which changed in version 19."""
        fields = self._call("sale.order.line", "fields_get", attributes=["type"])
        return "product_uom_id" if "product_uom_id" in fields else "product_uom"

    @cached_property
    def _company(self) -> int:
        return int(self.one_company({row["id"]: row["name"] for row in self._rows("res.company", [], ["name"])}))

    @cached_property
    def _partners(self) -> dict[str, Json]:
        domain = [["company_id", "in", [False, self._company]]]
        rows = self._rows("res.partner", domain, ["name", "ref", "email", "commercial_partner_id"])
        return {str(row["id"]): row for row in rows}

    def customers(self) -> Iterator[Customer]:
        mails = defaultdict(list)
        for row in self._partners.values():
            mails[_id(row["commercial_partner_id"])].append(row["email"] or "")
        for key, addresses in mails.items():
            if row := self._partners.get(key):
                yield Customer(key, row["name"] or key, row["ref"] or "", tuple(addresses))

    def items(self) -> Iterator[Item]:
        domain = [["sale_ok", "=", True], ["company_id", "in", [False, self._company]]]
        for row in self._rows("product.product", domain, ["default_code", "name", "uom_id"]):
            yield Item(str(row["id"]), row["default_code"] or "", row["name"], row["uom_id"][1], _id(row["uom_id"]))

    def history(self) -> Iterator[Sold]:
        domain = [["state", "in", ["sale", "done"]], ["product_id", "!=", False]]
        fields = ["order_partner_id", "product_id", "product_uom_qty", self._unit]
        for row in self._rows("sale.order.line", domain, fields, "id desc"):
            if partner := self._partners.get(_id(row["order_partner_id"])):
                customer, quantity = _id(partner["commercial_partner_id"]), number(row["product_uom_qty"])
                yield Sold(customer, _id(row["product_id"]), quantity, _id(row[self._unit]))

    def find(self, key: str) -> Quotation | None:
        sale = next(self._rows("sale.order", [["origin", "=", key]], _HEADER), None)
        if not sale:
            return None
        rows = list(self._rows("sale.order.line", [["order_id", "=", sale["id"]]], [*_LINE, self._unit]))
        lines = [
            StoredLine(_id(r["product_id"]), number(r["product_uom_qty"]), _id(r[self._unit]), number(r["price_unit"]))
            for r in rows
            if not r["display_type"]
        ]
        link = f"{self.settings.address}/web#id={sale['id']}&model=sale.order&view_type=form"
        return Quotation(sale["name"], link, sale["state"] == "draft", _id(sale["partner_id"]), lines, [sale, rows])

    def prepare(self, key: str, order: Order, found: Quotation | None) -> Callable[[], object]:
        # With no price_unit, Odoo takes the price from the customer's price list.
        lines: list[Json] = [
            {
                "product_id": int(line.item.id),
                "product_uom_qty": float(line.quantity),
                self._unit: int(line.item.unit_id),
            }
            for line in order.lines
        ]
        if order.notes:
            lines.append({"display_type": "line_note", "name": "\n".join(order.notes)})
        values: Json = {"client_order_ref": order.rfq_number or False, "order_line": [[0, 0, line] for line in lines]}
        if not found:
            values |= {"origin": key, "partner_id": int(customer_id(order)), "company_id": self._company}
            return lambda: self._call("sale.order", "create", {"vals_list": [values]})
        sale, rows = found.raw
        values["order_line"][:0] = [[2, row["id"], 0] for row in rows]
        return lambda: self._call("sale.order", "write", {"ids": [sale["id"]], "vals": values})
