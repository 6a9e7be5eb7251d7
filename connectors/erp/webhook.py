"""A webhook, signed as Standard Webhooks describes."""

import hmac
import json
from base64 import b64encode
from collections.abc import Callable
from time import time

from config.settings.erp import ErpSettings
from connectors.erp.base import Connector, Parcel, Trail
from connectors.erp.http import Http
from rules.mentions.numbers import plain_decimal


def _body(parcel: Parcel) -> bytes:
    data = {"id": parcel.record, "key": parcel.key, **parcel.result.model_dump(mode="json")}
    if order := parcel.order:
        lines = [{"item": i.item.code, "quantity": plain_decimal(i.quantity), "unit": i.item.unit} for i in order.lines]
        data["matched"] = {"customer": order.customer and order.customer.id, "lines": lines}
    event = f"{parcel.result.kind}.{'approved' if parcel.approved else 'verified'}"
    return json.dumps({"type": event, "data": data}).encode()


class Webhook(Connector):
    title = "the webhook"

    def __init__(self, settings: ErpSettings) -> None:
        super().__init__(settings)
        self._http = Http(self)

    def check(self) -> str:
        return "The webhook's settings are complete (it is not called until there is a record)"

    def send(self, parcel: Parcel, trail: Trail, keep: Callable[[], None]) -> str:
        body, now = _body(parcel), str(int(time()))
        signature = hmac.digest(self.settings.signing_key, f"{parcel.delivery}.{now}.".encode() + body, "sha256")
        headers = {
            "content-type": "application/json",
            "webhook-id": parcel.delivery,
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{b64encode(signature).decode()}",
        }
        self._http.request("POST", str(self.settings.url), content=body, headers=headers)
        trail.reference = parcel.key
        return ""
