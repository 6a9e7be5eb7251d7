"""A real Tryton server, behind a front that can lose its answers."""

import shutil
import subprocess
import time
from base64 import b64encode
from contextlib import contextmanager

import httpx

from tests.support import install_tryton
from tests.support.erp.front import Front
from tests.support.erp.stock import COMPANY, CUSTOMERS, ITEMS, PAST_ORDER, SECRET, Seen
from tests.support.imap import free_port
from tests.support.needs import need


def decimal(number):
    return {"__class__": "Decimal", "decimal": str(number)}


class Server:
    def __init__(self, client):
        self.client, self._headers, self._context = client, {}, {}

    def _post(self, method, params):
        body = {"id": 1, "method": method, "params": params}
        answer = self.client.post("/erp/rpc/", json=body, headers=self._headers).raise_for_status().json()
        assert "error" not in answer, answer["error"]
        return answer["result"]

    def call(self, method, *params):
        return self._post(f"model.{method}", [*params, self._context])

    def create(self, model, **values):
        return self.call(f"{model}.create", [values])[0]

    def find(self, model, **values):
        return self.call(f"{model}.search", [[name, "=", value] for name, value in values.items()], 0, 1, None)[0]

    def sign_in(self):
        user, token, *_ = self._post("common.db.login", ["admin", {"password": install_tryton.PASSWORD}])
        self._headers = {"Authorization": "Session " + b64encode(f"admin:{user}:{token}".encode()).decode()}
        return user

    def seed(self, user):
        euro = self.create("currency.currency", name="Euro", code="EUR", symbol="€")
        company = self.create("company.company", party=self.create("party.party", name=COMPANY), currency=euro)
        self.call("res.user.write", [user], {"companies": [["add", [company]]], "company": company})
        self._context = {"company": company}
        rights = {"groups": [["add", [self.find("res.group", name="Sales")]]], "companies": [["add", [company]]]}
        self.create("res.user", name="Inbox", login="inbox", password=SECRET, company=company, **rights)
        for code, name, email in CUSTOMERS:
            ways = [["create", [{"type": "email", "value": email}]]]
            self.create("party.party", code=code, name=name, contact_mechanisms=ways, addresses=[["create", [{}]]])
        units = {"piece": self.find("product.uom", name="Unit"), "metre": self.find("product.uom", name="Meter")}
        for code, name, unit, price in ITEMS:
            sold = {"salable": True, "default_uom": units[unit], "sale_uom": units[unit], "type": "service"}
            price = decimal(price) if price else None
            self.create("product.template", code=code, name=name, list_price=price, products=[["create", [{}]]], **sold)
        self._tax("WS-0808", company)
        party, item = self.find("party.party", code=PAST_ORDER[0]), self.find("product.product", code=PAST_ORDER[1])
        line = {"product": item, "quantity": PAST_ORDER[2], "unit": units["metre"], "unit_price": decimal(1)}
        by_hand = {"invoice_method": "manual", "shipment_method": "manual"}
        by_hand["invoice_address"] = self.find("party.address", party=party)
        sale = self.create("sale.sale", party=party, currency=euro, lines=[["create", [line]]], **by_hand)
        self.call("sale.sale.quote", [sale])
        self.call("sale.sale.confirm", [sale])

    def _tax(self, code, company):
        kind = self.create("account.account.type", name="Tax", statement="balance", company=company)
        account = self.create("account.account", name="Tax", type=kind, company=company)
        accounts = {"invoice_account": account, "credit_note_account": account, "company": company}
        tax = self.create(
            "account.tax", name="VAT", description="VAT", type="percentage", rate=decimal("0.2"), **accounts
        )
        category = self.create("product.category", name="Taxed", accounting=True, customer_taxes=[["add", [tax]]])
        self.call("product.template.write", [self.find("product.template", code=code)], {"account_category": category})


@contextmanager
def tryton_server(folder):
    need(install_tryton.TEMPLATE.exists(), "Tryton (python tests/support/install_tryton.py)")
    shutil.copy(install_tryton.TEMPLATE, folder / "erp.sqlite")
    port = free_port()
    command = [install_tryton.PROGRAMS / "trytond", "-c", install_tryton.configure(folder, port), "-d", "erp"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client,
    ):
        try:
            server, deadline = Server(client), time.monotonic() + 180
            while True:
                try:
                    user = server.sign_in()
                    break
                except httpx.ConnectError:
                    assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
                    time.sleep(0.2)
            server.seed(user)
            yield server
        finally:
            process.kill()


class Tryton(Front):
    """Shows only the sales made since it was opened, so that tests can share a server."""

    def __init__(self, server):
        super().__init__()
        self.server = server
        self._last = max(server.call("sale.sale.search", [], 0, None, None))

    @property
    def settings(self):
        login = {"database": "erp", "username": "inbox", "secret": SECRET}
        return {"kind": "tryton", "url": self.url, **login}

    def is_write(self, request):
        return request.json["method"] in ("model.sale.sale.create", "model.sale.sale.write")

    def answer(self, request):
        headers = {name: request.headers[name] for name in ("authorization", "content-type") if name in request.headers}
        reply = self.server.client.post(request.target, content=request.body, headers=headers)
        return reply.status_code, reply.json() if reply.is_success else reply.reason_phrase

    def quotations(self):
        fields = ["reference", "party.name", "comment", "lines.product.code", "lines.quantity", "lines.unit_price"]
        sales = self.server.call("sale.sale.search_read", [["id", ">", self._last]], 0, None, [["id", "ASC"]], fields)
        return [
            Seen(
                sale["reference"],
                sale["party."]["name"],
                sorted(
                    (i["product."]["code"], i["quantity"], float(i["unit_price"]["decimal"])) for i in sale["lines."]
                ),
                sale["comment"],
                sale["id"],
            )
            for sale in sales
        ]

    def confirm(self, seen):
        self.server.call("sale.sale.quote", [seen.id])

    def reprice(self, seen, price):
        self.server.call(
            "sale.line.write", [self.server.find("sale.line", sale=seen.id)], {"unit_price": decimal(price)}
        )

    def delete(self, seen):
        self.server.call("sale.sale.delete", [seen.id])
