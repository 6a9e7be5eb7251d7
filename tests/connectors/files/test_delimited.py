import csv
from io import StringIO

import pytest

from config.settings.limits import LimitSettings
from connectors.files import Unreadable, read, sniff
from tests.support.files import only_part, parts_of, tables

LISTS = {
    "en": [["Part", "Description", "Qty"], ["TC-150", 'Clamp 1.5", heavy; 90° bend', "1,200"], ["S-1", "Seal", "40"]],
    "de": [["Artikel", "Größe", "Stück"], ["A-1", "Schraube für Gehäuse", "1.200"], ["A-2", "Öl, 5 l", "62,5"]],
    "es": [["Línea", "Descripción", "Cantidad"], ["1", "Manguera hidráulica", "750"], ["2", "Tamaño pequeño", "3"]],
    "fr": [["Réf.", "Désignation", "Qté"], ["B-1", "Pièce à souder, 2 €", "18"], ["B-2", "Crème", "4"]],
    "zh": [["序号", "品名", "数量"], ["1", "液压缓冲铰链", "12000"], ["2", "三节滚珠滑轨", "3600"]],
    "one accent": [["Part", "Description", "Qty"], ["A-1", "Düse", "5"]],
    "one sign": [["Part", "Description", "Qty"], ["A-1", "Rod Ø12", "5"]],
    "two Chinese words": [["Part", "Description", "Qty"], ["A-1", "螺栓", "5"], ["A-2", "垫圈", "6"]],
}


def written(rows, **dialect):
    output = StringIO()
    csv.writer(output, **dialect).writerows(rows)
    return output.getvalue()


@pytest.mark.parametrize("name", LISTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows"])
def test_the_same_list_in_any_encoding_gives_the_same_cells(name, encoding):
    windows = "gbk" if name in ("zh", "two Chinese words") else "cp1252"
    data = written(LISTS[name], delimiter=";").encode(windows if encoding == "windows" else encoding)
    assert tables(only_part(data)) == [LISTS[name]]


@pytest.mark.parametrize("name", ["en", "de"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_the_same_list_with_any_separator_gives_the_same_cells(name, separator, quoting, ending):
    text = written(LISTS[name], delimiter=separator, quoting=quoting, lineterminator=ending)
    assert tables(only_part(text.encode())) == [LISTS[name]]


def test_a_declared_charset_is_believed():
    rows = [["Część", "Ilość"], ["Śruba", "5"]]
    assert tables(read(written(rows).encode("cp1250"), "list.csv", LimitSettings(), "windows-1250")[0]) == [rows]


def test_a_title_empty_rows_short_rows_and_line_breaks_keep_the_references_true():
    part = only_part(b'sep=;\nEnquiry 7, urgent\n;;\n\nPart;Text;Qty\n="007";"two\nlines";5\nB-2;short\n')
    assert tables(part) == [
        [["Enquiry 7, urgent", "", ""], ["Part", "Text", "Qty"], ["007", "two lines", "5"], ["B-2", "short", ""]]
    ]
    assert part.cell_at(part.text.index("5")).ref == "C5"


def test_a_quotation_mark_left_open_is_named_instead_of_swallowing_the_rows_below():
    with pytest.raises(Unreadable, match="row 2 is never closed"):
        parts_of(b'Part,Text,Qty\nA,"Pipe,5\nB,Seal,6\n', "list.csv")


def test_a_single_column_is_read_when_the_name_says_csv():
    assert tables(only_part(b"Part\nA-1\nA-2", "LIST.CSV")) == [[["Part"], ["A-1"], ["A-2"]]]


@pytest.mark.parametrize(
    "text",
    [
        "Part,Qty\nA-1,5\n",
        "Enquiry 7\n\nPart;Qty;Price\nA-1;5;2,35\nA-2;6;1,10\nTotal;11\n",
        "Part, Description, Qty\nA-1, Bolt, 5\nA-2, Nut, 6\n",
        'Part,Text\nA-1,"Bolt, zinc, M8, long"\nA-2,"Nut, zinc, M8, flat"\n',
    ],
)
def test_delimited_text_is_known_without_a_name(text):
    assert sniff(text.encode()) == "csv"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Hello Sam,\n\nplease quote 1,200 bolts, zinc plated.\nAlso 3,000 nuts, plain.\n\nThanks,\nAnn\n",
        "We need 1,200 bolts\nand 3,000 nuts\n",
        "Prices are net, and exclude tax.\nGoods stay ours, until paid.\nClaims, if any, are made in writing.\n",
        "Dear Sam,\nPart\tQty\nA-1\t5\nA-2\t6\nA-3\t7\nRegards,\nAnn\n",
        "| Part | Qty |\n|---|---|\n| A-1 | 5 |\n",
        "<table>\n<tr style='a;b'>\n<tr style='a;b'>\n</table>",
        "BEGIN:VCARD\nN:Doe;Ann;;\nADR:;;Mill Lane;Leeds\nEND:VCARD\n",
        "From: ann@example.com\nTo: a@example.com,b@example.com\nCc: c@example.com,d@example.com\n\nHi\n",
    ],
)
def test_prose_markup_and_mail_are_not_taken_for_delimited_text(text):
    assert sniff(text.encode()) is None
