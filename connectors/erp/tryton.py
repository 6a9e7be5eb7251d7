"""Tryton, over JSON-RPC."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from functools import cached_property
from urllib.parse import quote

from config.settings.erp import ErpSettings
from connectors.erp.drafts import DraftErp, Quotation, StoredLine, customer_id, number, pages
from connectors.erp.http import Fault, Http, Json
from rules.matching.types import Customer, Item, Line, Order, Sold

_NO_PRICE = {"__class__": "Decimal", "decimal": "0"}
_FROM_PARTY = ("currency", "invoice_address", "shipment_address", "payment_term", "price_list")
_LINE_FIELDS = ("product", "quantity", "unit", "unit_price", "write_date")


class Tryton(DraftErp):
    title = "Tryton"

    def __init__(self, settings: ErpSettings) -> None:
        super().__init__(settings)
        self._http = Http(self)
        self._url = f"{settings.address}/{quote(settings.database)}/rpc/"

    def _post(self, method: str, params: list[Json], headers: dict[str, str]) -> Json:
        answer = self._http.json("POST", self._url, json={"id": 1, "method": method, "params": params}, headers=headers)
        match answer.get("error"):
            case None:
                return answer["result"]
            case ["ConcurrencyException", _]:
                raise Fault("Someone changed the quotation in Tryton at the same moment.")
            case ["UserError", [message, description, *_]] | ["UserWarning", [_, message, description]]:
                raise self.refusal(f"{message} {description}")
            case error:
                raise self.refusal(error[0])

    @cached_property
    def _session(self) -> dict[str, str]:
        """One sign-in, because Tryton hashes a password anew for every call that carries it."""
        login = self.settings.username
        user, token, *_ = self._post(
            "common.db.login", [login, {"password": self.settings.secret.get_secret_value()}], {}
        )
        return {"Authorization": "Session " + b64encode(f"{login}:{user}:{token}".encode()).decode()}

    @cached_property
    def _company(self) -> int:
        rows = self._post("model.company.company.search_read", [[], 0, None, None, ["rec_name"], {}], self._session)
        return int(self.one_company({row["id"]: row["rec_name"] for row in rows}))

    def _call(self, method: str, *params: Json, **context: Json) -> Json:
        return self._post(f"model.{method}", [*params, {"company": self._company, **context}], self._session)

    def _rows(self, model: str, domain: Json, fields: list[str], order: str = "ASC") -> Iterator[Json]:
        return pages(lambda *page: self._call(f"{model}.search_read", domain, *page, [["id", order]], fields))

    def customers(self) -> Iterator[Customer]:
        for row in self._rows(
            "party.party", [], ["name", "code", "contact_mechanisms.type", "contact_mechanisms.value"]
        ):
            mails = tuple(way["value"] or "" for way in row["contact_mechanisms."] if way["type"] == "email")
            yield Customer(str(row["id"]), row["name"] or row["code"], row["code"], mails)

    def items(self) -> Iterator[Item]:
        for row in self._rows("product.product", [["salable", "=", True]], ["code", "name", "sale_uom.name"]):
            unit = row["sale_uom."]
            yield Item(str(row["id"]), row["code"] or "", row["name"], unit["name"], str(unit["id"]))

    def history(self) -> Iterator[Sold]:
        domain = [["sale.state", "in", ["confirmed", "processing", "done"]], ["product", "!=", None]]
        for row in self._rows("sale.line", domain, ["sale.party", "product", "quantity", "unit"], "DESC"):
            yield Sold(str(row["sale."]["party"]), str(row["product"]), number(row["quantity"]), str(row["unit"]))

    def find(self, key: str) -> Quotation | None:
        fields = ["state", "party", "currency", "write_date", "_timestamp", *(f"lines.{name}" for name in _LINE_FIELDS)]
        sale = next(self._rows("sale.sale", [["reference", "=", key]], fields), None)
        if not sale:
            return None
        lines = [
            StoredLine(
                str(line["product"]),
                number(line["quantity"]),
                str(line["unit"]),
                number((line["unit_price"] or _NO_PRICE)["decimal"]),
            )
            for line in sale["lines."]
        ]
        link = f"{self.settings.address}/#{quote(self.settings.database)}/model/sale.sale/{sale['id']}"
        # A draft has no number yet, so people find it by its reference.
        return Quotation(key, link, sale["state"] == "draft", str(sale["party"]), lines, sale)

    def prepare(self, key: str, order: Order, found: Quotation | None) -> Callable[[], object]:
        # Creating fills in no addresses, prices or taxes. The calls that Tryton's own form makes do.
        sale = {"company": self._company, "party": int(customer_id(order))}
        blank = {"id": -1, "lines": [], "invoice_party": None, "shipment_party": None, "warehouse": None}
        changes = self._call("sale.sale.on_change", sale | blank, ["party"])
        sale |= {name: changes[name] for name in _FROM_PARTY if changes.get(name)}
        if found:
            sale["currency"] = found.raw["currency"]
        lines = [self._line(sale, line, place) for place, line in enumerate(order.lines, 1)]
        values: Json = {
            "description": order.rfq_number,
            "comment": "\n".join(order.notes),
            "lines": [["create", lines]],
        }
        if not found:
            return lambda: self._call("sale.sale.create", [sale | values | {"reference": key}])
        values["lines"].insert(0, ["delete", [line["id"] for line in found.raw["lines."]]])
        read_at = {f"sale.sale,{found.raw['id']}": found.raw["_timestamp"]}
        return lambda: self._call("sale.sale.write", [found.raw["id"]], values, _timestamp=read_at)

    def _line(self, sale: Json, line: Line, place: int) -> Json:
        item = line.item
        values = {"type": "line", "product": int(item.id), "quantity": float(line.quantity), "unit": int(item.unit_id)}
        parent = sale | {"id": -1, "invoice_party": None, "sale_date": None}
        form = values | {"id": -1, "sale": parent, "taxes": [], "unit_price": None, "company": self._company}
        changes = self._call("sale.line.on_change", form, ["product"])
        taxes = [["add", [tax["id"] for _, tax in (changes.get("taxes") or {}).get("add", [])]]]
        return values | {"sequence": place, "unit_price": changes.get("unit_price") or _NO_PRICE, "taxes": taxes}
