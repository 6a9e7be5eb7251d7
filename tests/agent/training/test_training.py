import os
import subprocess
import sys
import tomllib
from hashlib import sha256
from pathlib import Path

from config.weights import FOLDER, INDEX, SUFFIX
from rules.trained.bags import bag
from rules.trained.model import Model

ROOT = Path(__file__).parents[3]


def train(mails, sentences, into, seed="0"):
    command = [sys.executable, "-m", "agent.training", mails, "--sentences", sentences, "--into", into]
    environment = os.environ | {"PYTHONHASHSEED": seed}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def hashes(folder):
    return {path.stem: sha256(path.read_bytes()).hexdigest() for path in folder.glob(f"*{SUFFIX}")}


def index(folder):
    return tomllib.loads((folder / INDEX).read_text())["sha256"]


def test_training_learns_its_data_and_repeats_exactly(tmp_path):
    mails = ROOT / "tests" / "corpus" / "inbox"
    (tmp_path / "en.doubt.txt").write_text("The zebra may bolt.\n" * 50)
    for seed in "12":
        assert train(mails, tmp_path, tmp_path / seed, seed).returncode == 0

    assert hashes(tmp_path / "1") == hashes(tmp_path / "2") == index(tmp_path / "1")
    assert index(tmp_path / "1").keys() == index(FOLDER).keys()
    doubt = Model((tmp_path / "1" / f"doubt{SUFFIX}").read_bytes())
    assert doubt.chance(bag("the zebra may bolt.")) > 0.5 > doubt.chance(bag("please quote 20 bolts."))


def test_a_folder_without_labels_is_refused(tmp_path):
    done = train(tmp_path, tmp_path, tmp_path / "weights")

    assert (done.returncode, (tmp_path / "weights").exists()) == (2, False)


def test_the_index_that_provenance_hashes_names_the_shipped_weights():
    assert index(FOLDER) == hashes(FOLDER)
