import pickle
import random
from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet, OpenDocumentText

from connectors.files import Unreadable, sniff
from rules.document import Part
from tests.support.files import ITEMS, draw_rows, drawn_pdf, encoded, parts_of, rezipped, saved, screenshot, workbook


def old_workbook():
    book = xlwt.Workbook()
    book.add_sheet("S").write(0, 0, "Qty")
    return saved(book)


def compound(stream):
    """An OLE file whose only stream has this name."""
    data = old_workbook()
    at, name = data.index("Workbook".encode("utf-16-le")), f"{stream}\0".encode("utf-16-le")
    return data[:at] + name.ljust(64, b"\0") + len(name).to_bytes(2, "little") + data[at + 66 :]


def letter():
    document = docx.Document()
    document.add_paragraph("40 bolts", "List Number")
    document.add_table(2, 2).cell(0, 0).text = "Qty"
    return saved(document)


def archive(name, content):
    output = BytesIO()
    with ZipFile(output, "w") as target:
        target.writestr(name, content)
    return output.getvalue()


SAMPLES = {
    "xlsx": lambda: saved(workbook()),
    "xls": old_workbook,
    "ods": lambda: saved(OpenDocumentSpreadsheet()),
    "csv": lambda: "\n".join(map(";".join, ITEMS)).encode(),
    "pdf": lambda: drawn_pdf(draw_rows, pageCompression=0),
    "docx": letter,
    "image": lambda: encoded(screenshot()),
}


def damaged(data, chance):
    if chance.random() < 0.3:
        return data[: chance.randrange(len(data))]
    changed = bytearray(data)
    for _ in range(chance.randint(1, 8)):
        changed[chance.randrange(len(data))] = chance.choice(b"0189-" + bytes([chance.randrange(256)]))
    return bytes(changed)


def check(data, name):
    with suppress(Unreadable):
        for part in parts_of(data, name, ocr=False):
            cells = [cell for table in part.tables for row in table.rows for cell in row]
            assert all(0 <= span.start <= span.end <= len(part.text) for span in [*cells, *part.marks, *part.boxes])
            assert part.text.encode()


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_damaged_file_gives_sound_parts_or_unreadable(kind):
    data, chance = SAMPLES[kind](), random.Random(kind)
    assert sniff(data) == kind
    for _ in range(60):
        check(damaged(data, chance), f"file.{kind}")


@pytest.mark.parametrize(("kind", "member"), [("xlsx", "xl/worksheets/sheet1.xml"), ("docx", "word/document.xml")])
def test_damage_inside_a_sound_zip_gives_sound_parts_or_unreadable(kind, member):
    data, chance = SAMPLES[kind](), random.Random(kind)
    for _ in range(25):
        check(rezipped(data, member, lambda xml: damaged(xml, chance)), "file")


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods", "pdf", "docx", "image"])
def test_a_file_cut_in_half_is_called_damaged(kind):
    data = SAMPLES[kind]()
    with pytest.raises(Unreadable, match="damaged"):
        parts_of(data[: len(data) // 2], ocr=False)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (compound("WordDocument"), r"old Word format \(.doc\) is not supported"),
        (compound("EncryptedPackage"), "protected by a password"),
        (saved(OpenDocumentText()), "OpenDocument text is not supported"),
        (archive("xl/workbook.bin", ""), "xlsb"),
        (rb"{\rtf1 40 bolts}", "RTF is not supported"),
        (b"\0\1\2\3", "format is not supported"),
        (b"", "empty"),
    ],
    ids=["doc", "encrypted", "odt", "xlsb", "rtf", "unknown", "empty"],
)
def test_a_format_that_is_not_read_is_named(data, cause):
    with pytest.raises(Unreadable, match=cause):
        parts_of(data)


def test_archives_and_outlook_files_are_left_to_the_mail_reader():
    assert sniff(archive("list.pdf", drawn_pdf(draw_rows))) is None
    assert sniff(compound("__properties_version1.0")) is None


def test_unreadable_keeps_its_parts_between_processes():
    error = pickle.loads(pickle.dumps(Unreadable("page 2 is a scan", [Part("", "text")])))
    assert (str(error), error.parts) == ("page 2 is a scan", [Part("", "text")])
