"""Tells a file's format from its bytes."""

import re
from io import BytesIO
from zipfile import ZipFile

import olefile

from connectors.files.decoding import decode
from connectors.files.sheets import delimited

SIGNATURES = {
    "image": rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0",
    "heic": rb"....ftyp(?:hei[cx]|mif1)",
    "rtf": rb"\{\\rtf",
    "xml-sheet": rb".{0,500}(?:progid=\"Excel.Sheet\"|<Workbook[^>]{0,200}office:spreadsheet)",
    "pdf": rb"(?:.{0,1000}[\r\n\0\xbf])?\s{0,20}%PDF-\d\.\d[\r\n %]",
}
# The entry that gives away each format which is packed in a ZIP or an OLE compound file.
ENTRIES = {
    "xl/workbook.xml": "xlsx",
    "xl/workbook.bin": "xlsb",
    "word/document.xml": "docx",
    "word/document2.xml": "docx",
    "ppt/presentation.xml": "slides",
    "index/document.iwa": "iwork",
}
STREAMS = {
    "encryptedpackage": "encrypted",
    "workbook": "xls",
    "book": "xls",
    "worddocument": "doc",
    "powerpoint document": "slides",
}
OPEN_DOCUMENT = {b"spreadsheet": "ods", b"text": "odt", b"presentation": "slides"}
REFUSALS = {
    "encrypted": "it is protected by a password",
    "damaged": "it is a damaged Office file",
    "doc": "the old Word format (.doc) is not supported; ask for docx or PDF",
    "odt": "OpenDocument text is not supported; ask for docx or PDF",
    "rtf": "RTF is not supported; ask for docx or PDF",
    "xlsb": "the binary Excel format (.xlsb) is not supported; ask for xlsx",
    "xml-sheet": "the XML format of Excel 2003 is not supported; ask for xlsx",
    "slides": "presentations are not supported; ask for PDF",
    "iwork": "Apple Numbers and Pages files are not supported; ask for xlsx or PDF",
    "heic": "HEIC photos are not supported; ask for JPEG or PDF",
}


def sniff(data: bytes) -> str | None:
    """xlsx, xls, ods, csv, pdf, docx, image or a key of REFUSALS. None for prose, markup, mail and archives."""
    if data.startswith(b"PK\x03\x04"):
        return _zipped(data)
    if data.startswith(olefile.MAGIC):
        return _compound(data)
    for kind, signature in SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return kind
    text = decode(data[: 4 * delimited.SAMPLE])
    return "csv" if text and "\0" not in text and delimited.is_table(text) else None


def _zipped(data: bytes) -> str | None:
    try:
        with ZipFile(BytesIO(data)) as archive:
            names = {name.replace("\\", "/").lower() for name in archive.namelist()}
            declared = b""
            if "mimetype" in names:
                with archive.open("mimetype") as member:
                    declared = member.read(100)
    except Exception:  # A broken archive raises many kinds of error.
        return (
            "damaged" if re.match(rb".{30}(\[Content_Types|_rels/|docProps/|xl/|word/|mimetype)", data, re.S) else None
        )
    if found := re.match(rb"application/vnd\.oasis\.opendocument\.([a-z]+)", declared):
        return OPEN_DOCUMENT.get(found[1])
    return next((kind for name, kind in ENTRIES.items() if name in names), None)


def _compound(data: bytes) -> str | None:
    try:
        with olefile.OleFileIO(BytesIO(data)) as container:
            names = {path[0].lower() for path in container.listdir()}
    except Exception:  # As above.
        return "damaged"
    return next((kind for name, kind in STREAMS.items() if name in names), None)
