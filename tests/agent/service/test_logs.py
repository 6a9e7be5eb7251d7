import json
import logging
import sys

from agent.service.logs import Formatter


def test_a_json_line_has_its_fields_and_the_type_but_not_the_text_of_an_error():
    words = "secret words"
    try:
        raise ValueError(words)
    except ValueError:
        facts = {"name": "agent.service", "levelname": "ERROR", "msg": "Failed.", "exc_info": sys.exc_info(), "mail": 7}
    line = Formatter(as_json=True).format(logging.makeLogRecord(facts))
    assert json.loads(line).items() >= {"level": "error", "mail": 7, "error": "ValueError"}.items()
    assert words not in line


def test_a_text_line_cannot_be_broken_or_steer_the_terminal():
    line = Formatter(as_json=False).format(
        logging.makeLogRecord({"name": "x", "levelname": "INFO", "msg": "a\nb\x1b[2J"})
    )
    assert line.endswith("info a b [2J")
