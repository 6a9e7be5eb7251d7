"""`python -m agent.training`."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from agent.evaluation import cases_in
from agent.flow.steps import Steps
from agent.training.examples import from_mail, from_sentences
from agent.training.fitting import fit
from config.errors import QuoteproofError
from config.settings import Settings
from config.weights import FOLDER


def train(
    folders: Annotated[list[Path], typer.Argument(help="Labelled mail, as for `quoteproof eval`.")],
    sentences: Annotated[Path, typer.Option(exists=True, help="A folder of *.doubt.txt and *.plain.txt.")],
    into: Path = FOLDER,
) -> None:
    """Train the second reader."""
    try:
        cases = [case for folder in folders for case in cases_in(folder)]
    except QuoteproofError as error:
        raise typer.BadParameter(str(error)) from error
    steps = Steps(Settings())
    examples = chain(*(from_mail(steps, case) for case in cases), *map(from_sentences, sorted(sentences.glob("*.txt"))))
    for path in fit(examples, into):
        print(path)


if __name__ == "__main__":
    typer.run(train)
