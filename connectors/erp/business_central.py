"""Dynamics 365 Business Central, over its API v2.0."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from textwrap import wrap
from time import monotonic
from urllib.parse import quote, urlencode

import httpx

from config.errors import ServiceError
from config.settings.erp import ErpSettings
from connectors.erp.drafts import DraftErp, Quotation, StoredLine, customer_id, number
from connectors.erp.http import Http, Json
from rules.matching.types import Customer, Item, Order, Sold

_SCOPE = "https://api.businesscentral.dynamics.com/.default"
_BATCH_LIMIT = 100
_COMMENT_WIDTH = 100


def _gist(line: Json) -> tuple[object, ...]:
    if line["lineType"] == "Item":
        return line["itemId"], number(line["quantity"]), line["unitOfMeasureCode"]
    return (line["description"],)


def _beyond(lines: list[Json], others: list[Json]) -> Iterator[Json]:
    """The lines that have no equal among the others."""
    left = Counter(map(_gist, others))
    for line in lines:
        left[_gist(line)] -= 1
        if left[_gist(line)] < 0:
            yield line


class BusinessCentral(DraftErp):
    title = "Business Central"

    def __init__(self, settings: ErpSettings) -> None:
        super().__init__(settings)
        self._http = Http(self, lambda body: body.get("error_description") or body["error"]["message"])
        self._api = f"{settings.address}/api/v2.0"
        self._token, self._renew_at = "", 0.0

    def _call(self, method: str, url: str, headers: dict[str, str] | None = None, **options: Json) -> Json:
        if monotonic() >= self._renew_at:
            client = {"client_id": self.settings.username, "client_secret": self.settings.secret.get_secret_value()}
            form = client | {"grant_type": "client_credentials", "scope": _SCOPE}
            grant = self._http.json("POST", str(self.settings.token_url), data=form)
            self._token, self._renew_at = grant["access_token"], monotonic() + int(grant["expires_in"]) / 2
        headers = {"Authorization": f"Bearer {self._token}", "Accept": "application/json", **(headers or {})}
        return self._http.json(method, url, headers=headers, **options)

    def _rows(self, path: str, **query: str) -> Iterator[Json]:
        options = urlencode({f"${name}": value for name, value in query.items()}, safe="$", quote_via=quote)
        url = f"{self._api}/{path}?{options}"
        while url:
            page = self._call("GET", url)
            yield from page["value"]
            url = page.get("@odata.nextLink")
            if url and httpx.URL(url).netloc != httpx.URL(self._api).netloc:
                raise self.refusal("the next page is on another host, which is not sent our token.")

    @cached_property
    def _company(self) -> tuple[str, str]:
        """Its path and its name."""
        names = {row["id"]: row["name"] for row in self._rows("companies")}
        key = self.one_company(names)
        return f"companies({key})", names[key]

    def customers(self) -> Iterator[Customer]:
        for row in self._rows(f"{self._company[0]}/customers", select="id,number,displayName,email,blocked"):
            if row["blocked"] != "All":
                yield Customer(row["id"], row["displayName"], row["number"], (row["email"],))

    def items(self) -> Iterator[Item]:
        fields = "id,number,displayName,baseUnitOfMeasureCode"
        for row in self._rows(f"{self._company[0]}/items", select=fields, filter="blocked eq false"):
            unit = row["baseUnitOfMeasureCode"]
            yield Item(row["id"], row["number"], row["displayName"], unit, unit)

    def history(self) -> Iterator[Sold]:
        # Orders are deleted once they are invoiced, so the past is in the invoices.
        lines = "salesInvoiceLines($select=lineType,itemId,quantity,unitOfMeasureCode)"
        query = {"select": "customerId", "expand": lines, "orderby": "invoiceDate desc", "top": "2000"}
        for invoice in self._rows(f"{self._company[0]}/salesInvoices", **query):
            for line in invoice["salesInvoiceLines"]:
                if line["lineType"] == "Item":
                    yield Sold(
                        invoice["customerId"], line["itemId"], number(line["quantity"]), line["unitOfMeasureCode"]
                    )

    def find(self, key: str) -> Quotation | None:
        company, name = self._company
        rows = self._rows(
            f"{company}/salesQuotes", filter=f"externalDocumentNumber eq '{key}'", expand="salesQuoteLines"
        )
        found = min(rows, key=lambda row: row["number"], default=None)
        if not found:
            return None
        lines = [
            StoredLine(line["itemId"], number(line["quantity"]), line["unitOfMeasureCode"], number(line["unitPrice"]))
            for line in found["salesQuoteLines"]
            if line["lineType"] != "Comment"
        ]
        pages = self.settings.address.replace("://api.", "://").replace("/v2.0/", "/")
        query = urlencode({"company": name, "page": 41, "filter": f"'No.' IS '{found['number']}'"}, quote_via=quote)
        draft = found["status"] == "Draft"
        return Quotation(found["number"], f"{pages}/?{query}", draft, found["customerId"], lines, found)

    def prepare(self, key: str, order: Order, found: Quotation | None) -> Callable[[], object]:
        # Fields are applied in this order, and with no unitPrice the customer's own price is used.
        lines: list[Json] = [
            {
                "lineType": "Item",
                "itemId": i.item.id,
                "unitOfMeasureCode": i.item.unit_id,
                "quantity": float(i.quantity),
            }
            for i in order.lines
        ]
        lines += [{"lineType": "Comment", "description": t} for note in order.notes for t in wrap(note, _COMMENT_WIDTH)]
        quotes = f"{self._company[0]}/salesQuotes"
        if not found:
            body = {"customerId": customer_id(order), "externalDocumentNumber": key, "salesQuoteLines": lines}
            return lambda: self._call("POST", f"{self._api}/{quotes}", json=body)
        url, old = f"{quotes}({found.raw['id']})/salesQuoteLines", found.raw["salesQuoteLines"]
        requests = [
            {"method": "DELETE", "url": f"{url}({line['id']})", "headers": {"If-Match": line["@odata.etag"]}}
            for line in _beyond(old, lines)
        ] + [
            {"method": "POST", "url": url, "headers": {"Content-Type": "application/json"}, "body": line}
            for line in _beyond(lines, old)
        ]
        if len(requests) > _BATCH_LIMIT:
            message = f"This version changes more lines of {found.reference} than {self.title} takes at once."
            raise ServiceError(f"{message} Make the change there.", permanent=True)
        return lambda: self._transact(requests) if requests else None

    def _transact(self, requests: list[Json]) -> None:
        answer = self._call("POST", f"{self._api}/$batch", {"Isolation": "snapshot"}, json={"requests": requests})
        for part in answer["responses"]:
            self._http.judge(httpx.Response(part["status"], json=part.get("body")))
