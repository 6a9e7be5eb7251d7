"""Fixtures. `erp` is whichever system a test is parametrized with, indirectly, by name."""

from contextlib import ExitStack

import pytest

DRAFTING = ["tryton", "odoo-19", "odoo-18", "erpnext", "business_central"]
ALL = [*DRAFTING, "webhook", "csv"]


def against(*names):
    return pytest.mark.parametrize("erp", names, indirect=True)


@pytest.fixture(scope="session")
def real_tryton(tmp_path_factory):
    from tests.support.erp.tryton import tryton_server

    with tryton_server(tmp_path_factory.mktemp("tryton")) as server:
        yield server


@pytest.fixture
def erp(request, tmp_path):
    from tests.support.erp import business_central, erpnext, odoo, receivers, tryton

    makers = {
        "tryton": lambda: tryton.Tryton(request.getfixturevalue("real_tryton")),
        "odoo-19": lambda: odoo.Odoo(19),
        "odoo-18": lambda: odoo.Odoo(18),
        "erpnext": erpnext.ErpNext,
        "business_central": business_central.BusinessCentral,
        "webhook": receivers.Webhook,
        "csv": lambda: receivers.Folder(tmp_path / "drop"),
    }
    with makers[getattr(request, "param", "odoo-19")]() as system:
        yield system


@pytest.fixture
def erp_desk(erp, tmp_path):
    """Opens desks on one database, with changes to the ERP's settings."""
    from tests.support.records import open_desk

    with ExitStack() as stack:

        def opened(database_url=None, **changes):
            settings = {"erp": erp.settings | changes, "database_url": database_url}
            return stack.enter_context(open_desk(tmp_path / "data", desk={"own_domains": "hafen.example"}, **settings))

        yield opened


@pytest.fixture
def ours(erp):
    """One request, to be sent straight through the ERP's connector."""
    from config.settings.erp import ErpSettings
    from connectors.erp import connect
    from tests.support.erp.requests import Request

    with connect(ErpSettings(**erp.settings)) as connector:
        yield Request(connector)
