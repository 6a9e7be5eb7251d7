"""`--help`, against the import of the libraries that it does without."""

import subprocess
import sys

from tests.bench import Figure, medians


def python(*arguments):
    return lambda: subprocess.run([sys.executable, "-c", *arguments], check=True, stdout=subprocess.DEVNULL)


def measure(_):
    heavy = python("import fastapi, langgraph.graph, openai, sqlalchemy.orm")
    ours, base = medians(3, python("from agent.cli import main; main()", "--help"), heavy)
    yield Figure("`--help` to importing the heavy libraries", f"{ours:.2f} s / {base:.2f} s", ours / base)
