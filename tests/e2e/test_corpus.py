"""The built-in reader and the checks on labelled mail that they were developed against. These are regression bounds."""

from pathlib import Path

import pytest

from agent.evaluation import evaluate
from config.settings import Settings

CORPUS = Path(__file__).parent.parent / "corpus"


@pytest.mark.parametrize("folder", ["inbox", "trades"])
def test_labelled_mail_keeps_its_figures(folder):
    figures = evaluate(CORPUS / folder, Settings()).figures
    share = {name: figure.hits / figure.of for name, figure in figures.items() if figure.of}

    assert (figures["escaped"].hits, figures["lost"].hits) == (0, 0)
    assert share["wrong_verified"] <= 0.01
    assert share["touchless"] >= 0.85
    assert share["coverage"] >= 0.90
    assert share["quantities"] >= 0.95
    assert min(share["revisions"], share["injections"]) >= 0.90
    assert share["false_injections"] <= 0.01
    assert share["traps_passed"] <= 0.05
    assert share["good_rejected"] <= 0.01
    assert share["good_verified"] >= 0.93
