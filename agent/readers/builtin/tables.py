"""Copies a table's rows under column names that a model chose, so that no row depends on the model."""

from agent.readers.builtin.proposing import item
from config.schema import Schema
from rules.analysis import Analysis
from rules.document import Zone
from rules.items.rows import read_rows
from rules.mentions.columns import Grid
from rules.record import Proposed


def copy_rows(
    analysis: Analysis, schema: Schema, part_id: str, table_index: int, header_row: int | None, columns: dict[int, str]
) -> list[dict[str, Proposed]]:
    view = analysis.view(schema)
    source = view.scan.sources[part_id]
    rows = source.part.tables[table_index].rows
    heading = None if header_row is None else rows[header_row]
    known = {index: name for index, name in columns.items() if index < len(rows[0])}
    grid = Grid(source, heading, known, rows if header_row is None else rows[header_row + 1 :])
    grid.rows = [row for row in grid.rows if not heading or list(map(grid.text, row)) != list(map(grid.text, heading))]
    lines, _ = read_rows(view.scan, grid, set(schema.items))
    current = [line for line in lines if line.role != "cancelled" and Zone.QUOTED not in view.scan.zones(line.region)]
    return [item(view.scan, schema, line) for line in current]
