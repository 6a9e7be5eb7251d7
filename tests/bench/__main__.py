"""Prints a Markdown table, and exits with 1 if a figure misses its target."""

import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.bench import archive, cost, growth, overlap, startup

PARTS = {"cost": cost, "growth": growth, "overlap": overlap, "archive": archive, "startup": startup}


def main(names):
    if unknown := set(names) - PARTS.keys():
        sys.exit(f"Unknown part {unknown.pop()}. The parts are: {', '.join(PARTS)}.")
    for name in [name for name in os.environ if name.startswith("QUOTEPROOF_")]:
        del os.environ[name]
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    print("\n| What | Measured | Figure | Target |\n| --- | --- | --- | --- |")
    missed = False
    Path("build").mkdir(exist_ok=True)
    for name in names or PARTS:
        # Not in the system's temporary folder, which may be memory, where a commit costs nothing.
        with TemporaryDirectory(dir="build") as folder:
            for figure in PARTS[name].measure(Path(folder).absolute()):
                target = f"≤ {figure.at_most}" if figure.at_most else f"≥ {figure.at_least}" if figure.at_least else ""
                verdict = " MISSED" if figure.missed else ""
                print(f"| {figure.what} | {figure.measured} | {figure.value:.2f} | {target}{verdict} |", flush=True)
                missed |= figure.missed
    sys.exit(missed)


if __name__ == "__main__":
    main(sys.argv[1:])
