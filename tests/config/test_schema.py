import re
from pathlib import Path

import pytest

from config.errors import SettingsError
from config.schema import load_schemas

RULE = 'kind = "rfq"\n[[rules]]\nreason = "No."\n'


def load(folder, text, name="mine.toml"):
    (folder / name).write_text(text, "utf-8-sig")
    return load_schemas(folder)


def test_a_file_adds_a_kind(tmp_path):
    schemas = load(tmp_path, 'kind = "claim"\n[fields.serial]\ncopy_only = true\nlabels = ["S/N"]', "Claim.TOML")
    assert list(schemas) == ["invoice", "rfq", "shipping", "claim"]
    assert schemas["claim"].fields["serial"].copy_only


def test_a_file_extends_a_built_in_kind_and_leaves_the_original_alone(tmp_path):
    text = 'kind = "rfq"\ninstructions = "Mind sites."\n[fields.site]\n[fields.destination]\nrequired = true'
    mine, original = load(tmp_path, text)["rfq"], load_schemas()["rfq"]
    assert list(mine.fields) == [*original.fields, "site"]
    assert (mine.fields["destination"].type, mine.fields["destination"].required) == ("place", True)
    assert mine.instructions == f"{original.instructions}\nMind sites."
    assert not original.fields["destination"].required


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kind = ", "line 1|end of document"),
        ("title = 'x'", "kind: Field required"),
        ("kind = 'other'", "kind: other is"),
        ("kind = 'rqf'", "fields: the new kind rqf needs"),
        ("kind = 'rfq'\n[fields.site]\ntyp = 'text'", "fields.site.typ: unknown name"),
        ("kind = 'rfq'\n[fields.'my site']", "fields.my site.*letters"),
        ("kind = 'rfq'\n[items.quantity]\ntype = 'text'", "items.quantity.type: a built-in field keeps"),
        ("kind = 'rfq'\nrequires_one_of = ['site']", "requires_one_of: no field site"),
        ("kind = 'rfq'\n[computed.incoterm]\nexpression = '1'", "computed.incoterm: a field has that name"),
        ("kind = 'rfq'\n[computed.a]\nexpression = 'a + 1'", "computed.a.expression: no field a"),
        ("kind = 'rfq'\n[computed.a]\nexpression = 'respond_by'", "computed.a.type: the expression gives a date"),
        ("kind = 'rfq'\n[[rules]]\nwhen = 'True'", r"rules\[0\].reason: Field required"),
        (RULE, r"rules\[0\]: it tests nothing"),
        (RULE + "min = 1", r"rules\[0\].field: this rule must name a field"),
        (RULE + "field = 'quantity'\nmin = 1", "no field quantity; there are .*items.quantity"),
        (RULE + "field = 'respond_by'\nmin = 1", r"rules\[0\].min: does not fit"),
        (RULE + "field = 'items.quantity'\nmin = 'ten'", r"rules\[0\].min: .*a number or a date"),
        (RULE + "field = 'items.quantity'\nmin = 2\nmax = 1.5", r"rules\[0\].min: is above max"),
        (RULE + "field = 'incoterm'\npattern = '('", r"rules\[0\].pattern: missing \)"),
        (RULE + "when = 'quantity > 1'", r"rules\[0\].when: quantity belongs to each item"),
        (RULE + "when = ''", "tests nothing"),
        (RULE + "check = 'respond_by > 1'", "> cannot take a date and a number"),
        (RULE + "check = 'incoterm'", "gives text, not true or false"),
        (RULE + "check = 'incoterm = 1'", "cannot be read"),
        (RULE + "check = 'open(incoterm)'", "no function open"),
        (RULE + "check = 'incoterm.__class__'", "not allowed"),
        (RULE + "check = '9 ** 9 ** 9 > 1'", "not allowed"),
        (RULE + "check = '[x for x in incoterm]'", "not allowed"),
        (RULE + "check = 'incoterm * 99 == incoterm'", r"\* cannot take text"),
        (RULE + f"check = '{'-' * 40}1 > 0'", "nested more than"),
        (RULE + f"check = '{'1 + ' * 200}1 > 0'", "longer than"),
    ],
)
def test_a_fault_names_the_file_and_the_place(tmp_path, text, cause):
    with pytest.raises(SettingsError, match=f"mine.toml: .*(?:{cause})"):
        load(tmp_path, text)


def test_two_files_cannot_define_one_kind(tmp_path):
    (tmp_path / "a.toml").write_text("kind = 'rfq'")
    with pytest.raises(SettingsError, match=r"mine\.toml: kind: a\.toml defines rfq"):
        load(tmp_path, "kind = 'rfq'")


def test_a_missing_folder_is_an_error(tmp_path):
    with pytest.raises(SettingsError, match=r"schema folder .*nowhere"):
        load_schemas(tmp_path / "nowhere")


def test_the_examples_in_the_manual_load(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "schemas.md").read_text("utf-8")
    for number, example in enumerate(re.findall(r"```toml\n(kind = .*?)```", page, re.DOTALL)):
        (tmp_path / f"{number}.toml").write_text(example, "utf-8")
    schemas = load_schemas(tmp_path)
    assert schemas["rfq"].rules
    assert schemas["warranty_claim"].fields
