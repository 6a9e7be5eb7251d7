"""Customers and catalogue from a user's own files."""

import pytest
from openpyxl import Workbook

from agent.erp import directory
from agent.erp.push import push_due
from config.errors import QuoteproofError
from tests.support.erp.desks import receive, standing, status
from tests.support.erp.fixtures import against
from tests.support.records import rfq, verified

CUSTOMERS = "Customer number,Name,Email\nC1,Nordwind GmbH,buying@nw.example\nC2,Baltic Tools,baltic.example\n"
CATALOGUE = "Item code,Name,Unit\nHX-4410,Hex bolt M8,pcs\nCB-25,Control cable,m\n"


def files(tmp_path, customers=CUSTOMERS, catalogue=CATALOGUE):
    paths = {"customers": tmp_path / "customers.csv", "catalogue": tmp_path / "catalogue.csv"}
    paths["customers"].write_text(customers, "utf-8")
    paths["catalogue"].write_text(catalogue, "utf-8")
    return paths


def matched(desk, erp):
    receive(desk, rfq([("hx4410", "200"), ("CB-25", verified("2", unit="km"))]), sender="max@nw.example")
    assert push_due(desk).sent == 1
    (event,) = erp.events.values()
    return event["data"]["matched"]


EXPECTED = {
    "customer": "C1",
    "lines": [
        {"item": "HX-4410", "quantity": "200", "unit": "pcs"},
        {"item": "CB-25", "quantity": "2000", "unit": "m"},
    ],
}


@against("webhook")
@pytest.mark.parametrize(
    ("customers", "catalogue"),
    [
        (CUSTOMERS, CATALOGUE),
        (CUSTOMERS.replace(",", ";"), "\ufeff" + CATALOGUE.replace(",", "\t").replace("\n", "\r\n")),
        ("Customer\n\n" + CUSTOMERS.replace("\n", "\n,,\n"), "Price list 2027,,\n,,\n" + CATALOGUE),
        (
            "E-MAIL 1;Firma;E-MAIL 2;Kunden-Nr.\njo@gmail.com;Nordwind;;C1\n;Nordwind;a@nw.example;C1\n",
            "No.;Bezeichnung;Art.-Nr.;Einheit (Verkauf)\n1;Schraube;HX-4410;pcs\n2;Kabel;CB-25;m\n",
        ),
    ],
)
def test_files_as_people_save_them_give_the_same_matches(erp_desk, erp, tmp_path, customers, catalogue):
    assert matched(erp_desk(**files(tmp_path, customers, catalogue)), erp) == EXPECTED


@against("webhook")
def test_one_workbook_may_hold_both_lists(erp_desk, erp, tmp_path):
    book = Workbook()
    for text in (CUSTOMERS.replace("Customer number", "No."), CATALOGUE + "Total,,,17\n"):
        sheet = book.create_sheet()
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(path := tmp_path / "lists.xlsx")
    desk = erp_desk(customers=path, catalogue=path)
    assert matched(desk, erp) == EXPECTED
    assert directory.refresh(desk).startswith("Read 2 customers, 2 items")


@against("webhook")
@pytest.mark.parametrize(
    ("catalogue", "cause"),
    [
        ("Colour,Size\nred,5\n", "no header row"),
        ("Item code,Unit\n", "no rows"),
        (CATALOGUE + "CB-25,Control cable,roll\n", "CB-25 is listed with two units"),
        (None, "No such file"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_records_wait(erp_desk, tmp_path, catalogue, cause):
    paths = files(tmp_path, catalogue=catalogue or "")
    if catalogue is None:
        paths["catalogue"].unlink()
    desk = erp_desk(**paths)
    with pytest.raises(QuoteproofError, match=f"catalogue.csv.*{cause}"):
        directory.refresh(desk)
    number = receive(desk, rfq())
    push_due(desk)
    assert standing(desk, number) == ("verified", []) and cause in status(desk, number).message


@against("csv")
def test_a_changed_file_is_read_again_and_the_drop_file_has_the_matches(erp_desk, erp, tmp_path):
    desk = erp_desk(**files(tmp_path))
    directory.refresh(desk)
    files(tmp_path, catalogue=CATALOGUE + "NEW-1,Bracket,dozen\n")
    receive(desk, rfq([("new 1", verified("24", unit="piece"))]), sender="a@baltic.example")
    assert push_due(desk).sent == 1
    ((row,),) = erp.files()
    assert [row[f"erp_{name}"] for name in ("customer", "item", "quantity", "unit")] == ["C2", "NEW-1", "2", "dozen"]


def test_with_an_erp_the_files_say_which_of_its_customers_and_items_are_meant(erp_desk, erp, tmp_path):
    desk = erp_desk(**files(tmp_path, catalogue=CATALOGUE + "ZZ-9,Unheard of,pcs\n"))
    assert "Left out 1 that Odoo does not have, such as ZZ-9" in directory.refresh(desk)
    receive(desk, rfq(), sender="max@nw.example")
    assert standing(desk, receive(desk, rfq([("WS-0808", "5")]), sender="max@nw.example"))[1] == ["unknown_item"]
    push_due(desk)
    assert [(seen.customer, seen.lines) for seen in erp.quotations()] == [("Nordwind GmbH", [("HX-4410", 200, 2.5)])]
