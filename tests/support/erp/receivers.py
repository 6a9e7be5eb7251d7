"""The far ends of the webhook and the drop folder, which keep each request's latest version as a user's would."""

import csv

from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from tests.support.erp.front import Front
from tests.support.erp.stock import SECRET, Seen


class Webhook(Front):
    def __init__(self):
        super().__init__()
        self.events = {}  # By webhook-id, so that a retry counts once.

    @property
    def settings(self):
        return {"kind": "webhook", "url": f"{self.url}/hook", "secret": f"whsec_{SECRET}"}

    def is_write(self, request):
        return True

    def answer(self, request):
        try:
            event = Verifier(SECRET).verify(request.body, dict(request.headers))
        except WebhookVerificationError as error:
            return 401, {"error": str(error)}
        self.events.setdefault(request.headers["webhook-id"], event)
        return 200, {}

    def quotations(self):
        latest = {event["data"]["key"]: event["data"] for event in self.events.values()}
        return [
            Seen(
                key, "", sorted((i["part_number"]["value"], float(i["quantity"]["normalized"])) for i in data["items"])
            )
            for key, data in latest.items()
        ]


class Folder:
    def __init__(self, path):
        self.path, self.settings = path, {"kind": "csv", "folder": path}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def files(self):
        return [list(csv.DictReader(path.read_text("utf-8").splitlines())) for path in sorted(self.path.glob("*"))]

    def quotations(self):
        latest = {rows[0]["key"]: rows for rows in self.files()}
        return [
            Seen(key, "", sorted((row["item_part_number"], float(row["item_quantity"])) for row in rows))
            for key, rows in latest.items()
        ]
