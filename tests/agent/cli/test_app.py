import errno
import io
from contextlib import redirect_stdout

import pytest

from agent.cli import main
from tests.support import inbox


class FullDisk(io.StringIO):
    def write(self, text):
        raise OSError(errno.ENOSPC, "No space left on device")


def extract_to(output, tmp_path, monkeypatch):
    path = tmp_path / "rfq.eml"
    path.write_bytes(inbox.request(1).replace(b"Gdynia", "Łódź".encode()))
    monkeypatch.setattr("sys.argv", ["quoteproof", "extract", str(path)])
    with redirect_stdout(output), pytest.raises(SystemExit) as ended:
        main()
    return ended.value.code


def test_letters_that_the_locale_lacks_are_spelt_out(tmp_path, monkeypatch):
    output = io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)
    assert extract_to(output, tmp_path, monkeypatch) == 0
    assert rb"\u0141\xf3d\u017a" in output.buffer.getvalue()


def test_output_to_a_full_disk_is_one_line(tmp_path, monkeypatch, capsys):
    assert extract_to(FullDisk(), tmp_path, monkeypatch) == 1
    assert capsys.readouterr().err == "quoteproof: No space left on device.\n"
