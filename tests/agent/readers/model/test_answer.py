import math

import pytest

from agent.readers.model import prompt
from agent.readers.model.answer import json_in, parse, weakest_tokens
from config.schema import load_schemas
from connectors.model import Token


def tokens(*pieces):
    """Each piece is a text or bytes, alone or with its probability."""
    made = []
    for piece in pieces:
        text, probability = piece if isinstance(piece, tuple) else (piece, 1)
        data = text if isinstance(text, bytes) else text.encode()
        made.append(Token(token=data.decode(errors="replace"), bytes=list(data), logprob=math.log(probability)))
    return made


def test_only_a_values_own_tokens_count():
    said = tokens(
        "```json\n", ('{"value": "', 0.001), "1", ("5", 0.3), ("0", 0.8), ('", "quote": "150"}', 0.002), "```"
    )
    [weakest] = weakest_tokens('{"value": "150", "quote": "150"}', said)
    assert (weakest.token, weakest.probability, weakest.before) == ("5", 0.3, "1")


def test_a_character_split_over_tokens_is_scored():
    character = "件".encode()
    said = tokens('{"value":"两', (character[:1], 0.2), character[1:], '"}')
    [weakest] = weakest_tokens('{"value":"两件"}', said)
    assert (weakest.probability, weakest.before) == (0.2, "两")


def test_no_confidence_is_made_up_from_tokens_that_spell_something_else():
    assert weakest_tokens('{"value": "150"}', tokens('{"value": "15"}')) == []


def test_each_value_gets_its_own_score_whatever_a_quote_holds():
    head = '{"kind":"rfq","items":[[{"quote":"\\"value\\": \\"x\\"","name":"a","value":"'
    said = tokens(head, ("A", 0.6), '"},{"name":"b","value":null},{"name":"c","value":', ("1.500", 0.7), "}]]}")
    text = "".join(token.token for token in said)

    scores = weakest_tokens(text, said)
    stated = [entry for entry in parse(text).items[0] if entry.value]

    assert [(entry.value, scores[entry.position].probability) for entry in stated] == [("A", 0.6), ("1.500", 0.7)]


def test_thoughts_and_fences_around_the_object_are_dropped():
    assert json_in('<think>maybe {"kind": "other"}</think>\n```json\n{"kind": "rfq"}\n```') == '{"kind": "rfq"}'


@pytest.mark.parametrize("text", ["", "[]", '{"kind": "rfq", "suspicious": ["\\ud83d"]}', '{"a":' * 5000])
def test_what_cannot_be_used_is_no_answer(text):
    assert parse(text) is None


def test_the_answer_form_suits_the_strictest_server():
    def objects(form, depth=1):
        if form["type"] == "object":
            yield form, depth
        for inner in [*form.get("properties", {}).values(), *([form["items"]] if "items" in form else [])]:
            yield from objects(inner, depth + 1)

    found = list(objects(prompt.answer_form(load_schemas(), forced=False, with_tables=True)))
    assert all(form["required"] == list(form["properties"]) and not form["additionalProperties"] for form, _ in found)
    assert max(depth for _, depth in found) <= 5
    assert sum(len(form["properties"]) for form, _ in found) <= 100
