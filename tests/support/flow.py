"""One small request, a right answer to it, and a stand-in for the stored mail around it."""

from dataclasses import dataclass, field
from email.message import EmailMessage

from rules.thread import Earlier
from tests.support.model import reading

BODY = "Hello,\n\nPlease quote 350 pcs of VX-40.\nDestination: Gdynia\n\nRegards\nAna Lind\n"
ITEM = {"part_number": ("VX-40", "350 pcs of VX-40"), "quantity": ("350 pcs", "Please quote 350 pcs of VX-40")}
FIELDS = {"destination": ("Gdynia", "Destination: Gdynia")}


def right(**options):
    return reading("rfq", FIELDS, [ITEM], **options)


def mail(body=BODY, subject="Request for quotation", *, html=False, files=None, **headers):
    message = EmailMessage()
    usual = {
        "From": "Ana Lind <ana@buyer.example>",
        "To": "sales@desk.example",
        "Date": "Mon, 01 Mar 2027 09:00:00 +0100",
        "Message_ID": "<1@buyer.example>",
        "Subject": subject,
    }
    for name, value in (usual | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(body, subtype="html" if html else "plain")
    for name, data in (files or {}).items():
        message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes()


def holding(result):
    return [flag.code for flag in result.flags if flag.holds]


@dataclass
class History:
    """The flow's `Context`."""

    budget_left: bool = True
    by_key: dict[str, Earlier] = field(default_factory=dict)

    def keep(self, number, outcome):
        earlier = Earlier(number, outcome.result, frozenset([outcome.document.sender.domain]))
        self.by_key |= dict.fromkeys(outcome.keys, earlier)

    def earlier(self, keys):
        return next((self.by_key[key] for key in keys if key in self.by_key), None)

    def may_spend(self):
        return self.budget_left
