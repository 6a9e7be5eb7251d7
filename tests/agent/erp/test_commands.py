import csv
import io
import json

import pytest
from openpyxl import load_workbook
from typer.testing import CliRunner

from agent.cli.app import build
from config.errors import SettingsError
from config.settings import load_settings
from tests.support.erp.desks import receive, status
from tests.support.erp.fixtures import against
from tests.support.records import open_desk, result, rfq, store, store_failed, verified

FORMULA = '=HYPERLINK("http://127.0.0.1","x")'


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """One without an ERP, on the database that the commands open."""
    monkeypatch.setenv("QUOTEPROOF_DATA_DIR", str(tmp_path / "data"))
    with open_desk(tmp_path / "data") as desk:
        yield desk


def run(*arguments):
    return CliRunner().invoke(build(), arguments, catch_exceptions=False)


def configure(monkeypatch, settings):
    for name, value in settings.items():
        monkeypatch.setenv(f"QUOTEPROOF_ERP__{name.upper()}", str(value))


def test_without_an_erp_nothing_is_pushed(desk):
    receive(desk, rfq())
    done = run("push")
    assert (done.exit_code, done.stdout) == (0, "") and "No ERP" in done.stderr


def test_a_dry_run_shows_what_would_be_sent_and_changes_nothing(desk, erp, monkeypatch):
    number = receive(desk, rfq([("hx 4410", "200")], destination="Gdy\x1b[2Jnia"))
    receive(desk, rfq([("ZZ-9", "5")]))
    configure(monkeypatch, erp.settings)
    shown = run("push", "--dry-run").stdout
    assert "Nordwind GmbH" in shown and "200 Units  HX-4410" in shown and "Gdy [2Jnia" in shown
    assert "would be held  Line 1: ZZ-9 is not in the catalogue" in shown
    assert erp.writes == [] and status(desk, number) is None


@against("webhook")
def test_push_fails_with_1_and_then_sends_whatever_the_retry_time(desk, erp, monkeypatch):
    receive(desk, rfq())
    configure(monkeypatch, erp.settings)
    erp.faults.append((503, {"Retry-After": "3600"}))
    assert [run("push").exit_code for _ in range(3)] == [1, 0, 0]
    assert len(erp.writes) == 2
    assert json.loads(run("export").stdout)["erp"]["state"] == "sent"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"kind": "tryton", "url": "http://127.0.0.1"}, "needs database, username, secret"),
        ({"kind": "webhook", "url": "http://127.0.0.1", "secret": "not base64!"}, "base64"),
        ({"kind": "webhook", "url": "127.0.0.1/hook", "secret": "YWJj"}, "erp.url"),
        ({"kind": "sap"}, "erp.kind"),
    ],
)
def test_incomplete_settings_say_what_is_wrong(monkeypatch, settings, cause):
    configure(monkeypatch, settings)
    with pytest.raises(SettingsError, match=cause):
        load_settings()


def test_jsonl_has_every_stored_mail_oldest_first(desk):
    ids = [store(desk, rfq()), store_failed(desk), store(desk, result("other", route="ignored"))]
    lines = [json.loads(line) for line in run("export", "--format", "jsonl").stdout.splitlines()]
    assert [(line["id"], line["route"]) for line in lines] == list(
        zip(ids, ["verified", "review", "ignored"], strict=True)
    )
    assert lines[0]["items"][0]["quantity"]["normalized"] == "200"
    assert lines[1]["flags"][0]["message"] == "The parser stopped."


@pytest.fixture
def hostile(desk):
    lines = [(FORMULA, verified("1,500", normalized="1500", unit="box")), ("007", verified("9", status="rejected"))]
    store(desk, rfq(lines, destination=" @SUM(1)\x00", contact_name="-2+3"), subject="+cmd")


def test_csv_has_a_row_for_each_line_and_a_senders_formula_stays_text(hostile):
    first, second = csv.DictReader(io.StringIO(run("export", "--format", "csv").stdout))
    assert (first["item_part_number"], first["item_quantity"], first["item_quantity_unit"]) == (
        f"'{FORMULA}",
        "1500",
        "box",
    )
    assert [first[name][0] for name in ("destination", "contact_name", "subject")] == ["'"] * 3
    assert (second["line"], second["item_quantity"]) == ("2", "")


def test_xlsx_has_numbers_as_numbers_and_no_formula(hostile, tmp_path):
    run("export", "--output", str(tmp_path / "all.xlsx"))
    header, *rows = load_workbook(tmp_path / "all.xlsx").active.rows
    first, second = ({name.value: cell.value for name, cell in zip(header, row, strict=True)} for row in rows)
    assert (first["item_part_number"], first["item_quantity"], second["item_part_number"]) == (FORMULA, 1500, "007")
    assert "f" not in {cell.data_type for row in rows for cell in row}
