"""A stand-in for Business Central, after its API v2.0 reference and "Using OData transactional $batch requests"."""

import re
from copy import deepcopy
from itertools import count
from urllib.parse import parse_qsl, urlencode

from tests.support.erp.front import Front
from tests.support.erp.stock import COMPANY, CUSTOMERS, ITEMS, PAST_ORDER, PRICES, SECRET, Seen

API = "/v2.0/tenant/production/api/v2.0/"
UNITS = {"piece": "PCS", "metre": "M"}
BLANK_LINE = {"lineType": "", "itemId": "", "quantity": 0, "unitOfMeasureCode": "", "unitPrice": 0, "description": ""}
PAGE = 2


class Refused(Exception):
    @property
    def body(self):
        return {"error": {"code": "Application_DialogException", "message": str(self)}}


class BusinessCentral(Front):
    def __init__(self):
        super().__init__()
        self._ids, self.next_host = count(1001), None
        customer, item, quantity = PAST_ORDER
        sold = {"lineType": "Item", "itemId": f"id-{item}", "quantity": quantity, "unitOfMeasureCode": "M"}
        self.tables = {
            "companies": [{"id": "c0", "name": COMPANY}],
            "customers": [
                {"id": f"id-{code}", "number": code, "displayName": name, "email": email, "blocked": "_x0020_"}
                for code, name, email in CUSTOMERS
            ],
            "items": [
                {"id": f"id-{c}", "number": c, "displayName": n, "baseUnitOfMeasureCode": UNITS[u], "blocked": False}
                for c, n, u, _ in ITEMS
            ],
            "salesInvoices": [{"customerId": f"id-{customer}", "salesInvoiceLines": [sold]}],
            "salesQuotes": [],
        }

    @property
    def settings(self):
        urls = {"url": f"{self.url}/v2.0/tenant/production", "token_url": f"{self.url}/token"}
        return {"kind": "business_central", "username": "app", "secret": SECRET, **urls}

    def is_write(self, request):
        return request.method == "POST" and request.path != "/token"

    def answer(self, request):
        if request.path == "/token":
            form = dict(parse_qsl(request.body.decode()))
            if (form["grant_type"], form["client_id"], form["client_secret"]) != ("client_credentials", "app", SECRET):
                return 401, {"error": "invalid_client", "error_description": "Invalid client secret provided."}
            return 200, {"access_token": "token", "expires_in": 3599}
        assert request.headers["authorization"] == "Bearer token"
        path = request.path.removeprefix(API).removeprefix("companies(c0)/")
        if request.method == "GET":
            return 200, self._page(path, request)
        before = deepcopy(self.tables)
        try:
            return (200, self._batch(request)) if path == "$batch" else (201, self._create(request.json))
        except Refused as error:
            self.tables = before
            return (
                (200, {"responses": [{"status": 400, "body": error.body}]}) if path == "$batch" else (400, error.body)
            )

    def _page(self, table, request):
        rows, query = self.tables[table], request.query
        if "$filter" in query:
            name, value = query["$filter"].split(" eq ")
            rows = [row for row in rows if row[name] == (False if value == "false" else value.strip("'"))]
        expanded = query.get("$expand", "").partition("(")[0]
        rows = [{name: v for name, v in row.items() if not name.endswith("Lines") or name == expanded} for row in rows]
        start = int(query.get("$skiptoken", 0))
        page = {"value": rows[start : start + PAGE]}
        if rows[start + PAGE :]:
            following = urlencode(query | {"$skiptoken": start + PAGE})
            page["@odata.nextLink"] = f"{self.next_host or self.url}{request.path}?{following}"
        return page

    def _line(self, line):
        assert line.keys() <= BLANK_LINE.keys() and len(line.get("description", "")) <= 100
        if line["lineType"] == "Item":
            if line["itemId"][3:] not in PRICES:
                raise Refused("Item does not exist.")
            line.setdefault("unitPrice", PRICES[line["itemId"][3:]])
        at = next(self._ids)
        return BLANK_LINE | line | {"id": str(at), "@odata.etag": f'W/"{at}"'}

    def _create(self, body):
        assert len(body["externalDocumentNumber"]) <= 35
        at = str(next(self._ids))
        body |= {"id": at, "number": f"S-QUO{at}", "status": "Draft"}
        body["externalDocumentNumber"] = body["externalDocumentNumber"].upper()
        body["salesQuoteLines"] = [self._line(line) for line in body["salesQuoteLines"]]
        self.tables["salesQuotes"].append(body)
        return body

    def _batch(self, request):
        calls = request.json["requests"]
        assert request.headers["isolation"] == "snapshot" and 0 < len(calls) <= 100
        for call in calls:
            place = re.fullmatch(r"companies\(c0\)/salesQuotes\((\d+)\)/salesQuoteLines(?:\((\d+)\))?", call["url"])
            lines = self._quote(place[1])["salesQuoteLines"]
            if call["method"] == "POST":
                lines.append(self._line(call["body"]))
            else:
                line = next(line for line in lines if line["id"] == place[2])
                assert call["headers"]["If-Match"] == line["@odata.etag"]
                lines.remove(line)
        return {"responses": [{"status": 201 if call["method"] == "POST" else 204} for call in calls]}

    def _quote(self, at):
        return next(row for row in self.tables["salesQuotes"] if row["id"] == at)

    def quotations(self):
        names = {f"id-{code}": name for code, name, _ in CUSTOMERS}
        return [
            Seen(
                row["externalDocumentNumber"],
                names[row["customerId"]],
                sorted((i["itemId"][3:], i["quantity"], i["unitPrice"]) for i in row["salesQuoteLines"] if i["itemId"]),
                " ".join(line["description"] for line in row["salesQuoteLines"]),
                row["id"],
            )
            for row in self.tables["salesQuotes"]
        ]

    def confirm(self, seen):
        self._quote(seen.id)["status"] = "Accepted"

    def reprice(self, seen, price):
        self._quote(seen.id)["salesQuoteLines"][0]["unitPrice"] = price

    def delete(self, seen):
        self.tables["salesQuotes"].remove(self._quote(seen.id))
