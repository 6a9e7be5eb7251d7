"""A stand-in for ERPNext, after Frappe's page "REST API" and the Quotation doctype."""

import json
from itertools import count

from tests.support.erp.front import Front
from tests.support.erp.stock import COMPANY, CUSTOMERS, ITEMS, PAST_ORDER, PRICES, SECRET, Seen

KEY = "custom_quoteproof_key"
UNITS = {"piece": "Nos", "metre": "Meter"}


def refusal(kind, message):
    return 417, {"exc_type": kind, "_server_messages": json.dumps([json.dumps({"message": message})])}


class ErpNext(Front):
    """A child table's fields are kept in their parent's row, as a list query joins them."""

    def __init__(self):
        super().__init__()
        self._clock, self.has_key_field = count(1), True
        customer, item, quantity = PAST_ORDER
        sold = {"disabled": 0, "is_sales_item": 1, "has_variants": 0, "sales_uom": None}
        self.tables = {
            "Company": [{"name": COMPANY}],
            "Customer": [{"name": c, "customer_name": n, "email_id": None, "disabled": 0} for c, n, _ in CUSTOMERS],
            "Contact": [{"email_id": email, "link_doctype": "Customer", "link_name": c} for c, _, email in CUSTOMERS],
            "Item": [
                {"name": code, "item_name": name, "stock_uom": UNITS[unit], **sold} for code, name, unit, _ in ITEMS
            ],
            "Sales Order": [{"customer": customer, "docstatus": 1, "item_code": item, "qty": quantity, "uom": "Meter"}],
            "Quotation": [],
        }

    @property
    def settings(self):
        return {"kind": "erpnext", "url": self.url, "username": "key", "secret": SECRET}

    def is_write(self, request):
        return request.method != "GET"

    def answer(self, request):
        if request.headers["authorization"] != f"token key:{SECRET}":
            return 401, {"exc_type": "AuthenticationError"}
        doctype, _, name = request.path.removeprefix("/api/resource/").partition("/")
        if request.method == "GET":
            return (200, {"data": self._quotation(name)}) if name else self._list(doctype, request.query)
        body = request.json
        for item in body["items"]:
            if item["item_code"] not in PRICES:
                return refusal("LinkValidationError", f"Item <b>{item['item_code']}</b> does not exist")
            item.setdefault("rate", PRICES[item["item_code"]])
        if request.method == "PUT":
            found = self._quotation(name)
            if body.get("modified", found["modified"]) != found["modified"]:
                return refusal("TimestampMismatchError", "Document has been modified after you have opened it")
        else:
            assert (body["quotation_to"], body["company"]) == ("Customer", COMPANY)
            found = {"name": f"SAL-QTN-{next(self._clock):05}", "docstatus": 0}
            self.tables["Quotation"].append(found)
        found |= body | {"modified": str(next(self._clock))}
        return 200, {"data": found}

    def _list(self, doctype, query):
        filters = [condition[-3:] for condition in json.loads(query["filters"])]
        if not self.has_key_field and any(name == KEY for name, _, _ in filters):
            return refusal("DataError", f"Field not permitted in query: {KEY}")
        rows = [row for row in self.tables[doctype] if all(row[name] == value for name, _, value in filters)]
        start, size = int(query.get("limit_start", 0)), int(query.get("limit_page_length", 20))
        fields = [name.rpartition(".")[2] for name in json.loads(query["fields"])]
        return 200, {"data": [{name: row[name] for name in fields} for row in rows[start : start + size]]}

    def _quotation(self, name):
        return next(row for row in self.tables["Quotation"] if row["name"] == name)

    def quotations(self):
        names = {code: name for code, name, _ in CUSTOMERS}
        return [
            Seen(
                row[KEY],
                names[row["party_name"]],
                sorted((item["item_code"], item["qty"], item["rate"]) for item in row["items"]),
                " ".join(item.get("additional_notes", "") for item in row["items"]),
                row["name"],
            )
            for row in self.tables["Quotation"]
        ]

    def confirm(self, seen):
        self._quotation(seen.id).update(docstatus=1, modified=str(next(self._clock)))

    def reprice(self, seen, price):
        self._quotation(seen.id)["items"][0]["rate"] = price
        self._quotation(seen.id)["modified"] = str(next(self._clock))

    def delete(self, seen):
        self.tables["Quotation"].remove(self._quotation(seen.id))
