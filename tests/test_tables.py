import pytest
from pages import PROSE, Sheet, assert_lines
from PIL import Image

from ipa_yolo.lists.entries import Table
from ipa_yolo.lists.readings import long_form

GRID = [
    ["地点", "山", "水", "田", "风"],
    ["北京", "san", "suei", "tien", "fen"],
    ["苏州", "se", "", "die", "fon"],
    ["广州", "sam", "sey", "tin", "fun"],
    ["厦门", "", "sui", "tsan", "hon"],
    ["福州", "sang", "tsuei", "tein", "hun"],
]


def table(rows, upright=(), lying=(), step=2):
    sheet = Sheet(31, step * len(rows) + 4)
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            lines = text.split("\n")
            sheet.column(3 + 5.4 * column, 2.35 + step * (row + 0.5) - 0.6 * (len(lines) - 1), lines, 1.2)
    for column in upright:
        sheet.rule(2 + 5.4 * column, 2, 2 + 5.4 * column, 2 + step * len(rows))
    for row in lying:
        sheet.rule(2, 2 + step * row, 29, 2 + step * row)
    return sheet


def grid_of(page):
    (block,) = [block for block in page.blocks if block.kind == "table"]
    rows = sorted({cell.row for cell in block.cells})
    return [["\n".join(line.text for line in cell.lines) for cell in block.cells if cell.row == row] for row in rows]


RULINGS = {
    "ruled": (range(6), range(7)),
    "columns": (range(6), (0, 1, 6)),
    "rows": ((), range(7)),
    "three rules": ((), (0, 1, 6)),
    "one wall": ((1,), (1,)),
    "white space": ((), ()),
}


@pytest.mark.parametrize("ruling", RULINGS)
def test_every_ruling_gives_the_same_grid(read, ruling):
    page = read(table(GRID, *RULINGS[ruling]).image.rotate(1.5, Image.Resampling.BICUBIC, fillcolor=255))
    assert grid_of(page) == GRID
    assert page.text.splitlines() == [" ".join(filter(None, row)) for row in GRID]


@pytest.mark.parametrize("ruling", ["ruled", "columns", "white space"])
def test_several_readings_in_a_cell(read, ruling):
    rows = [list(row) for row in GRID]
    rows[3][2], rows[4][3] = "sey\nsoi", "tsan\ntian"
    page = read(table(rows, *RULINGS[ruling], step=3).image)
    assert grid_of(page) == rows
    readings = [(r.character.text, r.place.text, r.reading.text) for r in long_form(Table(page, page.blocks[0]))]
    assert len(readings) == 20
    assert readings[0] == ("山", "北京", "san")
    assert [reading for *key, reading in readings if key == ["水", "广州"]] == ["sey", "soi"]


def test_merged_cells(read):
    sheet = table([[""] * 5, ["", "high", "low", "high", "low"], *GRID[1:4]], (0, 1, 3, 5), (0, 2, 3, 4, 5))
    sheet.write(3, 4.35, "place").write(11.5, 3.35, "level").write(22.3, 3.35, "rising")
    sheet.rule(7.4, 4, 29, 4).rule(12.8, 4, 12.8, 12).rule(23.6, 4, 23.6, 12)
    page = read(sheet.image)
    assert grid_of(page)[:2] == [["place", "level", "rising"], ["high", "low", "high", "low"]]
    spans = [(cell.row, cell.column, cell.height, cell.width) for cell in page.blocks[0].cells[:3]]
    assert spans == [(0, 0, 2, 1), (0, 1, 1, 2), (0, 3, 1, 2)]


def test_a_frame_around_columns_of_text_is_no_table(read):
    sheet = Sheet(40, 20).column(3, 4, PROSE).column(21.5, 4, PROSE[::-1])
    for rule in ((2, 2, 38, 2), (2, 18, 38, 18), (2, 2, 2, 18), (20, 2, 20, 18), (38, 2, 38, 18)):
        sheet.rule(*rule)
    assert_lines(read(sheet.image).lines, PROSE + PROSE[::-1])


def test_long_cells_between_rules_are_no_columns_of_text(read):
    rows, sheet = [PROSE[0:3], PROSE[3:6], PROSE[6:9], PROSE[1:4], PROSE[4:7]], Sheet(56, 13, 24)
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            sheet.write(2.5 + 17.5 * column, 3.3 + 1.8 * row, text)
    page = read(sheet.rule(2, 2, 54, 2).rule(2, 3.9, 54, 3.9).rule(2, 11.2, 54, 11.2).image)
    assert_lines([cell for row in grid_of(page) for cell in row], [cell for row in rows for cell in row])
