"""A table as a Word document, with the three rules of a journal's table."""

from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from alcembed.documents.printed import Cell, Column, Printed, one_line
from alcembed.errors import import_extra

_POINTS = 9
_POINTS_A_LETTER, _POINTS_A_DIGIT = 5.6, 4.4
_PAGE_POINTS, _WITH_MARGINS = 468, 560
_MARGINS = 16


def word_library() -> ModuleType:
    return import_extra("docx", "files", "Writing a Word document")


def write_word(table: Printed, path: Path) -> None:
    docx = word_library()
    document, points = docx.Document(), docx.shared.Pt
    document.core_properties.author = document.core_properties.comments = ""
    document.sections[0].left_margin = document.sections[0].right_margin = points(72)
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = "Times New Roman", points(_POINTS)
    normal.paragraph_format.space_before = normal.paragraph_format.space_after = points(1.5)
    normal.paragraph_format.line_spacing = 1
    caption = document.add_paragraph(one_line(table.caption), "Caption")
    caption.style.font.color.rgb, caption.style.font.size = (
        docx.shared.RGBColor(0, 0, 0),
        points(11),
    )
    grid = document.add_table(0, len(table.columns))
    grid.autofit, grid.alignment = False, docx.enum.table.WD_TABLE_ALIGNMENT.CENTER
    for column, width in zip(grid.columns, _widths(table.columns), strict=True):
        column.width = points(width)
    rows = [tuple((column.heading,) for column in table.columns), *table.rows]
    for i, cells in enumerate(rows):
        row = grid.add_row()
        sides = ["top"] * (i == 0) + ["bottom"] * (i in (0, len(rows) - 1))
        for box, column, parts in zip(row.cells, table.columns, cells, strict=True):
            paragraph = _fill(box, column, parts, sides)
            if i - 1 in table.breaks:
                paragraph.paragraph_format.space_before = points(7)
        if i == 0:
            row._tr.get_or_add_trPr().append(_element("tblHeader"))
    document.add_paragraph(one_line(" ".join(table.notes)))
    document.save(str(path))


def _fill(box: Any, column: Column, parts: Cell, ruled_sides: list[str]) -> Any:
    [paragraph] = box.paragraphs
    if column.is_numeric:
        paragraph.alignment = word_library().enum.text.WD_ALIGN_PARAGRAPH.RIGHT
    for i, part in enumerate(parts):
        paragraph.add_run(one_line(part)).bold = bool(i % 2) or None
    if ruled_sides:
        borders = _element("tcBorders")
        borders.extend(_element(side, val="single", sz="6") for side in ruled_sides)
        box._tc.get_or_add_tcPr().append(borders)
    return paragraph


def _element(name: str, **attributes: str) -> Any:
    xml = word_library().oxml
    return xml.OxmlElement(f"w:{name}", {xml.ns.qn(f"w:{k}"): v for k, v in attributes.items()})


def _widths(columns: list[Column]) -> list[float]:
    """In points. If the page is short of room, text breaks between words, and numbers never."""

    each = np.array([_POINTS_A_DIGIT if c.is_numeric else _POINTS_A_LETTER for c in columns])
    headings = _POINTS_A_LETTER * np.array(
        [max(map(len, ["", *c.heading.split()])) for c in columns]
    )
    least = _MARGINS + np.maximum(each * [column.narrowest for column in columns], headings + 4)
    wanted = each * [max(c.width, len(c.heading)) - c.narrowest for c in columns]
    spare = _PAGE_POINTS - least.sum()
    if spare < 0:
        return list(least * min(_WITH_MARGINS / least.sum(), 1))
    return list(least + wanted * min(spare / max(wanted.sum(), 1), 1))
