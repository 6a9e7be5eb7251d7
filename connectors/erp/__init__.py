"""The systems that records are pushed to, each behind `Connector`."""

from config.settings.erp import ErpSettings
from connectors.erp.base import Connector
from connectors.erp.business_central import BusinessCentral
from connectors.erp.erpnext import ErpNext
from connectors.erp.folder import Folder
from connectors.erp.odoo import Odoo
from connectors.erp.tryton import Tryton
from connectors.erp.webhook import Webhook

CONNECTORS: dict[str, type[Connector]] = {
    "tryton": Tryton,
    "odoo": Odoo,
    "erpnext": ErpNext,
    "business_central": BusinessCentral,
    "webhook": Webhook,
    "csv": Folder,
}


def connect(settings: ErpSettings) -> Connector:
    """Use it in a `with` block. Nothing is contacted until a method is called."""
    return CONNECTORS[settings.kind](settings)
