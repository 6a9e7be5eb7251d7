"""Builds the files that people attach, and reads Parts back as plain lists."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate

from config.settings.limits import LimitSettings
from connectors.files import read

ITEMS = [
    ["Pos", "Part no", "Description", "Qty", "Unit"],
    ["1", "HB-1040", "Hex bolt M10 x 40", "2500", "pcs"],
    ["2", "WS-10", "Spring washer", "75", "box"],
    ["3", "TR-12", "Threaded rod", "8", "m"],
]


def parts_of(data, name="file", **limits):
    return read(data, name, LimitSettings(**limits))


def only_part(data, name="file", **limits):
    (part,) = parts_of(data, name, **limits)
    return part


def tables(part):
    return [[[part.cell_text(cell) for cell in row] for row in table.rows] for table in part.tables]


def marked(part, zone):
    return " ".join(" ".join(part.text[m.start : m.end] for m in part.marks if m.zone == zone).split())


def saved(document):
    output = BytesIO()
    document.save(output)
    return output.getvalue()


def workbook(rows=ITEMS):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def rezipped(data, member, change):
    """An Office file with one member changed."""
    output = BytesIO()
    with ZipFile(BytesIO(data)) as source, ZipFile(output, "w", ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)) if name == member else source.read(name))
    return output.getvalue()


def drawn_pdf(*pages, **options):
    """Each page is a function that draws on the canvas."""
    output = BytesIO()
    canvas = Canvas(output, pagesize=A4, invariant=True, **options)
    for draw in pages:
        canvas.setFont("Helvetica", 10)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def flowed_pdf(*flowables, footer=None):
    def decorate(canvas, document):
        if footer:
            canvas.drawString(72, 40, f"{footer} {document.page}")

    output = BytesIO()
    SimpleDocTemplate(output, invariant=True).build(list(flowables), onFirstPage=decorate, onLaterPages=decorate)
    return output.getvalue()


def draw_rows(canvas, rows=ITEMS, columns=(50, 90, 180, -420, 450), top=700, step=16):
    """A negative position sets that column flush right."""
    for index, row in enumerate(rows):
        for x, text in zip(columns, row, strict=True):
            (canvas.drawRightString if x < 0 else canvas.drawString)(abs(x), top - index * step, text)


def screenshot(rows=ITEMS, columns=(0, 50, 150, 320, 390, 450), size=14, grid="#d4d4d4"):
    step = round(size * 1.7)
    image = Image.new("RGB", (columns[-1] + 1, step * len(rows) + 1), "white")
    pen = ImageDraw.Draw(image)
    for index, row in enumerate(rows):
        for left, right, text in zip(columns, columns[1:], row, strict=False):
            pen.rectangle((left, index * step, right, (index + 1) * step), outline=grid)
            pen.text((left + 5, index * step + 3), text, "black", ImageFont.load_default(size))
    return image


def encoded(image, format="PNG", **options):
    output = BytesIO()
    image.save(output, format, **options)
    return output.getvalue()
