"""What every test ERP starts with, and how a test sees a quotation in any of them."""

from typing import NamedTuple

COMPANY = "Hafen Supply"
SECRET = "c2VjcmV0LWZvci10ZXN0cy1vbmx5LTEyMzQ1Njc4"
CUSTOMERS = [
    ("C1", "Nordwind GmbH", "ines@nordwind.example"),
    ("C2", "Baltic Tools", "orders@baltic.example"),
    ("C3", "Jo Marsh", "jo.marsh@gmail.com"),
]
ITEMS = [
    ("HX-4410", "Hex bolt M8", "piece", 2.5),
    ("WS-0808", "Flat washer", "piece", 0.1),
    ("CB-25", "Control cable", "metre", 1.2),
    ("NP-1", "Prototype bracket", "piece", 0),
]
PAST_ORDER = ("C1", "CB-25", 40)
PRICES = {code: price for code, _, _, price in ITEMS}


class Seen(NamedTuple):
    key: str
    customer: str
    lines: list  # Of code, quantity and price, sorted.
    notes: str = ""
    id: object = None
