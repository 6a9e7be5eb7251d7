"""A stand-in for Odoo, after its pages "External JSON-2 API" and "External RPC API"."""

from copy import deepcopy
from itertools import count

from tests.support.erp.front import Front
from tests.support.erp.stock import COMPANY, CUSTOMERS, ITEMS, PAST_ORDER, PRICES, SECRET, Seen

UNITS = {"piece": 1, "metre": 2}
BY_PLACE = {"create": ["vals_list"], "write": ["ids", "vals"], "search_read": ["domain"], "fields_get": []}
TESTS = {"=": lambda a, b: a == b, "!=": lambda a, b: a != b, "in": lambda a, b: a in b}
ORDER = dict.fromkeys(
    [
        "origin",
        "client_order_ref",
        "partner_id",
        "company_id",
        "pricelist_id",
        "payment_term_id",
        "validity_date",
        "note",
    ],
    False,
)


class Refused(Exception):
    pass


class Odoo(Front):
    def __init__(self, version):
        super().__init__()
        self.version, self._ids = version, count(100)
        self.unit = "product_uom_id" if version >= 19 else "product_uom"
        self.blank_line = {"name": "", "display_type": False, "product_id": False, "product_uom_qty": 0}
        self.blank_line |= {self.unit: False, "price_unit": 0, "discount": 0}
        self.relations = {"commercial_partner_id": "res.partner", "partner_id": "res.partner", "uom_id": "uom.uom"}
        self.relations |= {"order_partner_id": "res.partner", "product_id": "product.product", self.unit: "uom.uom"}
        partners = {}
        for at, (code, name, email) in enumerate(CUSTOMERS, 1):
            shared = {"commercial_partner_id": at, "company_id": False}
            partners[at] = {"name": name, "ref": code, "email": False, **shared}
            partners[at + 10] = {"name": "Buyer", "ref": False, "email": f'"Buyer" <{email}>', **shared}
        products = {
            at: {"default_code": code, "name": name, "uom_id": UNITS[unit], "sale_ok": True, "company_id": False}
            for at, (code, name, unit, _) in enumerate(ITEMS, 1)
        }
        past = {"order_id": 0, "state": "sale", "order_partner_id": 11, "product_id": 3, self.unit: 2}
        self.tables = {
            "res.company": {1: {"name": COMPANY}},
            "res.partner": partners,
            "uom.uom": {1: {"name": "Units"}, 2: {"name": "m"}},
            "product.product": products,
            "sale.order": {},
            "sale.order.line": {1: self.blank_line | past | {"product_uom_qty": PAST_ORDER[2]}},
        }

    @property
    def settings(self):
        login = {} if self.version >= 19 else {"username": "bot"}
        return {"kind": "odoo", "url": self.url, "database": "main", "secret": SECRET, **login}

    def is_write(self, request):
        method = request.json["params"]["args"][4:5] if request.path == "/jsonrpc" else request.path.split("/")[-1:]
        return method in (["create"], ["write"])

    def answer(self, request):
        before = deepcopy(self.tables)
        try:
            return self._json2(request) if self.version >= 19 else self._rpc(request)
        except Refused as error:
            self.tables = before
            fault = {"name": "odoo.exceptions.UserError", "message": str(error), "arguments": [], "debug": "Traceback"}
            rpc_fault = {"error": {"code": 200, "message": "Odoo Server Error", "data": fault}}
            return (422, fault) if self.version >= 19 else (200, rpc_fault)

    def _json2(self, request):
        if request.headers["authorization"] != f"bearer {SECRET}":
            return 401, {"name": "werkzeug.exceptions.Unauthorized", "message": "Invalid apikey"}
        model, method = request.path.removeprefix("/json/2/").split("/")
        return 200, getattr(self, method)(model, **request.json)

    def _rpc(self, request):
        assert request.path == "/jsonrpc"
        call = request.json["params"]
        if (call["service"], call["method"]) == ("common", "authenticate"):
            return 200, {"result": call["args"] == ["main", "bot", SECRET, {}] and 7}
        *login, model, method, args, named = call["args"]
        assert (call["service"], call["method"], login) == ("object", "execute_kw", ["main", 7, SECRET])
        return 200, {"result": getattr(self, method)(model, **dict(zip(BY_PLACE[method], args, strict=False)), **named)}

    def fields_get(self, model, attributes):
        return {name: {"type": "char"} for name in self.blank_line}

    def search_read(self, model, domain, fields, offset, limit, order):
        rows = sorted(self.tables[model].items(), reverse=order == "id desc")
        rows = [(at, row) for at, row in rows if all(TESTS[test](row[name], value) for name, test, value in domain)]
        return [{"id": at} | {f: self._shown(f, row[f]) for f in fields} for at, row in rows[offset : offset + limit]]

    def _shown(self, field, value):
        return (
            [value, self.tables[self.relations[field]][value]["name"]] if value and field in self.relations else value
        )

    def create(self, model, vals_list):
        ids = [next(self._ids) for _ in vals_list]
        for at, vals in zip(ids, vals_list, strict=True):
            self.tables[model][at] = ORDER | {"name": f"S{at:05}", "state": "draft"}
            self.write(model, [at], vals)
        return ids

    def write(self, model, ids, vals):
        (at,), lines = ids, self.tables["sale.order.line"]
        commands = vals.pop("order_line", [])
        assert vals.keys() <= ORDER.keys()
        self.tables[model][at] |= vals
        for command, line_id, line in commands:
            if command == 2:
                del lines[line_id]
                continue
            assert command == 0 and line.keys() <= self.blank_line.keys()
            if not line.get("display_type"):
                if line["product_id"] not in self.tables["product.product"]:
                    raise Refused("Record does not exist or has been deleted.")
                line.setdefault("price_unit", PRICES[self._code(line)])
            lines[next(self._ids)] = self.blank_line | line | {"order_id": at, "state": "draft"}
        return True

    def _code(self, line):
        return self.tables["product.product"][line["product_id"]]["default_code"]

    def _lines(self, at):
        return [line for line in self.tables["sale.order.line"].values() if line["order_id"] == at]

    def quotations(self):
        return [
            Seen(
                sale["origin"],
                self.tables["res.partner"][sale["partner_id"]]["name"],
                sorted(
                    (self._code(i), i["product_uom_qty"], i["price_unit"]) for i in self._lines(at) if i["product_id"]
                ),
                " ".join(line["name"] for line in self._lines(at)),
                at,
            )
            for at, sale in self.tables["sale.order"].items()
        ]

    def confirm(self, seen):
        self.tables["sale.order"][seen.id]["state"] = "sale"

    def reprice(self, seen, price):
        self._lines(seen.id)[0]["price_unit"] = price

    def delete(self, seen):
        del self.tables["sale.order"][seen.id]
