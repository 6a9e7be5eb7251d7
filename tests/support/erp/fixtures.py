"""Fixtures. `erp` is whichever system a test is parametrized with, indirectly, by name."""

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
