import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent.cli.app import build
from config.errors import QuoteproofError, SettingsError
from tests.support.flow import BODY, ITEM, mail, right
from tests.support.model import ScriptedModel, http

VALUES = {name: {"value": value, "quote": quote} for name, (value, quote) in ITEM.items()}
PROPOSAL = {"kind": "rfq", "items": [VALUES]}


@pytest.fixture(autouse=True)
def a_request(isolated):
    Path("a.eml").write_bytes(mail())


def quoteproof(*arguments, env=None):
    return CliRunner().invoke(build(), arguments, env={"COLUMNS": "160", **(env or {})}, catch_exceptions=False)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def propose(*proposals):
    Path("p.jsonl").write_text("\r\n".join(p if isinstance(p, str) else json.dumps(p) for p in proposals), "utf-8-sig")
    return quoteproof("verify", "a.eml", "--proposals", "p.jsonl", "--json")


def test_extract_prints_a_line_for_a_failing_file_and_goes_on():
    done = quoteproof("extract", "gone.eml", "a.eml", "--json")

    assert [(line["source"], line["route"]) for line in lines(done)] == [("gone.eml", "review"), ("a.eml", "verified")]
    assert done.stderr == "quoteproof: Cannot read gone.eml: No such file or directory.\n"
    assert done.exit_code == 1


def test_extract_survives_an_empty_folder_and_names_in_another_encoding():
    Path("empty").mkdir()
    Path("a.eml").rename("gr\udcfcn.eml")
    done = quoteproof("extract", "empty", "gr\udcfcn.eml", "w\udcfcst.eml", "--json")
    assert [line["route"] for line in lines(done)] == ["review", "verified", "review"]
    assert "empty holds no mail" in done.stderr


def test_review_is_not_an_error_and_nothing_is_stored(tmp_path):
    Path("b.eml").write_bytes(mail("Please quote some bolts."))
    done = quoteproof("extract", "b.eml", "--json")
    assert (lines(done)[0]["route"], done.exit_code) == ("review", 0)
    assert {path.name for path in tmp_path.iterdir()} == {"a.eml", "b.eml"}


def test_extract_keeps_the_order_of_concurrent_calls_and_survives_a_failed_one():
    names = [f"{number}.eml" for number in range(12)]
    for name in names:
        Path(name).write_bytes(mail(BODY + "Thanks!" * (name == "5.eml")))
    with ScriptedModel(lambda request: http(401) if "Thanks!" in request.mail else right(), delay=0.02) as model:
        done = quoteproof("extract", *names, "--json", env=model.env())

    assert [line["source"] for line in lines(done)] == names
    assert [line["source"] for line in lines(done) if line["route"] != "verified"] == ["5.eml"]
    assert (done.exit_code, "model.api_key" in done.stderr) == (1, True)


def test_the_table_shows_each_value_beside_its_quote():
    shown = quoteproof("extract", "a.eml").stdout
    assert shown.startswith("a.eml  rfq")
    assert any("items[0].quantity" in line and "verified" in line and "“" in line for line in shown.splitlines())


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_a_senders_markup_and_control_characters_stay_text(form):
    nasty = "[red]x[/nope] :smile: \x1b]0;title\x07 \x9b2J \u202e"
    Path("p.jsonl").write_text(json.dumps({"kind": "rfq", "fields": {"destination": {"value": nasty, "quote": nasty}}}))
    shown = quoteproof("verify", "a.eml", "--proposals", "p.jsonl", *form).stdout
    assert "[red]x[/nope] :smile:" in shown
    assert not set(shown) & set("\x1b\x07\x9b\u202e")


def test_verify_answers_every_line_in_order_and_names_the_bad_ones():
    done = propose(
        PROPOSAL, "", "{oops", {"kind": "memo"}, {"kind": "rfq", "fields": {"qty": {"value": "1"}}}, PROPOSAL
    )

    assert [line["route"] for line in lines(done)] == ["verified", "review", "review", "review", "verified"]
    json_fault, kind_fault, field_fault = done.stderr.splitlines()
    assert "line 3: Bad proposal: Invalid JSON" in json_fault
    assert "line 4: Unknown kind 'memo'" in kind_fault
    assert "line 5: The kind 'rfq' has no field 'qty'" in field_fault
    assert done.exit_code == 1


def test_verify_takes_a_result_as_a_proposal_but_not_its_verdicts():
    [result] = lines(quoteproof("extract", "a.eml", "--json"))
    honest = json.dumps(result)
    result["items"][0]["quantity"]["value"] = 9000
    good, forged = lines(propose(honest, result))
    assert (good["route"], forged["items"][0]["quantity"]["status"]) == ("verified", "rejected")


def test_verify_applies_the_threshold_to_a_given_confidence():
    unsure = {"kind": "rfq", "items": [VALUES | {"quantity": VALUES["quantity"] | {"confidence": 0.2}}]}
    assert lines(propose(unsure))[0]["items"][0]["quantity"]["reasons"] == ["low_confidence"]


def test_verify_loads_no_graph_model_client_or_database():
    Path("p.jsonl").write_text(json.dumps(PROPOSAL))
    command = [sys.executable, "-X", "importtime", "-c", "from agent.cli import main; main()"]
    done = subprocess.run([*command, "verify", "a.eml", "--proposals", "p.jsonl"], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "pydantic" in loaded) == (0, True)
    assert not loaded & {"langgraph", "openai", "sqlalchemy"}


def labelled(name="a", quantity="350"):
    Path(f"{name}.eml").write_bytes(mail(Message_ID=f"<{name}@buyer.example>"))
    item = VALUES | {"quantity": VALUES["quantity"] | {"normalized": quantity}}
    trap = {"field": "items[0].quantity", "value": "40", "quote": "VX-40"}
    Path(f"{name}.json").write_text(json.dumps({"kind": "rfq", "route": "verified", "items": [item], "traps": [trap]}))


def test_eval_scores_the_built_in_reader_and_lists_misses():
    labelled("a")
    labelled("b", quantity="351")
    [report] = lines(quoteproof("eval", ".", "--json"))
    assert (report["figures"]["escaped"], report["figures"]["traps_passed"]) == ([1, 2], [0, 2])
    assert report["thresholds"] == []
    assert "b items[0].quantity: verified" in quoteproof("eval", ".", "--details").stdout


def test_eval_shows_review_load_against_errors_and_repeats_it_from_a_recording():
    labelled("a")
    labelled("b", quantity="351")
    with ScriptedModel() as model:
        model.script(right(doubts={"350": 0.85}), right(doubts={"350": 0.3}))
        env = model.env() | {"QUOTEPROOF_MODEL__CONCURRENCY": "1"}
        [live] = lines(quoteproof("eval", ".", "--record", "answers.jsonl", "--json", env=env))
        with pytest.raises(QuoteproofError, match="File exists"):
            quoteproof("eval", ".", "--record", "answers.jsonl", env=env)
        assert len(model.requests) == 2

    rows = {row["threshold"]: (row["reviewed"][0], row["escaped"][0]) for row in live["thresholds"]}
    assert (rows[0], rows[0.3], rows[0.4], rows[0.9]) == ((0, 1), (0, 1), (1, 0), (2, 0))
    assert lines(quoteproof("eval", ".", "--answers", "answers.jsonl", "--json")) == [live]
    assert "0.5 (now)" in quoteproof("eval", ".", "--answers", "answers.jsonl").stdout

    labelled("c")
    with pytest.raises(QuoteproofError, match=r"No answers are recorded for c\.eml"):
        quoteproof("eval", ".", "--answers", "answers.jsonl")


def test_eval_names_what_is_wrong_with_its_input():
    with pytest.raises(QuoteproofError, match="no mail with a label"):
        quoteproof("eval", ".")
    with pytest.raises(SettingsError, match=r"model\.base_url"):
        quoteproof("eval", ".", "--reader", "model")
    Path("a.json").write_text('{"kind": "rfq", "route": "fine"}')
    with pytest.raises(QuoteproofError, match=r"Bad label a\.json: route"):
        quoteproof("eval", ".")
