import cv2
import numpy as np
import pytest
from pages import PROSE, TYPEWRITER, Sheet, assert_lines, page_of
from PIL import Image, ImageOps

OTHER = [line[::-1].strip() for line in PROSE]
CHINESE = [
    "春天来了山上的花都开了",
    "河里的鱼游到水面上来",
    "村里的人忙着下田插秧",
    "孩子们在门前放风筝",
    "老人坐在树下讲故事",
]


def kinds(page):
    return [block.kind for block in page.blocks]


def book_page(sheet=None, x=0, number="127"):
    sheet = (sheet or Sheet(40, 27)).write(x + 2, 2, number).write(x + 14, 2, "The upper valley")
    sheet.rule(x + 2, 2.6, x + 38, 2.6).write(x + 9, 5.5, "Speakers and their village", size=1.7)
    sheet.column(x + 2, 8.5, PROSE).column(x + 21, 8.5, OTHER)
    return sheet.column(x + 2, 23.3, ["1 Names of speakers are changed on request."], size=0.8)


def book_lines(number="127"):
    note = "1 Names of speakers are changed on request."
    return ["The upper valley", "Speakers and their village", *PROSE, *OTHER, note, number]


def test_head_heading_columns_footnote_and_page_number(read):
    page = read(book_page().image)
    assert_lines(page.lines, book_lines())
    assert kinds(page) == ["head", "heading", "text", "text", "footnote", "page_number"]
    assert page.printed_number == "127"


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_turned_page_reads_the_same_and_its_boxes_are_the_users(read, turn):
    image = book_page().image.rotate(-turn, expand=True)
    page = read(image)
    assert page.turn == turn
    assert_lines(page.lines, book_lines())
    assert_lines(read(ImageOps.expand(image.crop(page.box(page.blocks[2])), 40, 255)).lines, PROSE)


def test_a_spread_reads_page_by_page(read):
    sheet = book_page(book_page(Sheet(84, 27, 24), 0, "126"), 44)
    assert_lines(read(sheet.image).lines, book_lines("126") + book_lines())


def test_light_text_on_dark(read):
    assert_lines(read(ImageOps.invert(page_of(PROSE))).lines, PROSE)
    sheet = Sheet(42, 18).column(2, 2.5, PROSE).patch(21, 1, 40, 10, 50).column(22.5, 3, OTHER[:5], ink=255)
    assert_lines(read(sheet.image).lines, PROSE + OTHER[:5])


def test_text_of_very_different_sizes(read):
    sheet = Sheet(30, 28, 44).write(2, 4.5, "Dialects", size=3.5).column(2, 7, PROSE).column(2, 22, OTHER[:4], size=0.5)
    assert_lines(read(sheet.image).lines, ["Dialects", *PROSE, *OTHER[:4]])


def test_a_river_through_typewriting_is_no_gutter(read):
    lines = [f"{left[:18].ljust(18, 'a')} {right[:18].strip()}" for left, right in zip(PROSE, OTHER, strict=True)]
    assert_lines(read(page_of(lines, face=TYPEWRITER)).lines, lines)


def test_vertical_chinese_reads_from_the_right(read):
    sheet = Sheet(14, 16)
    for number, line in enumerate(CHINESE):
        sheet.column(10.5 - 1.8 * number, 2.5, line, leading=1.08)
    page = read(sheet.image)
    assert_lines(page.lines, CHINESE)
    assert all(block.vertical for block in page.blocks)


def test_a_margin_title_comes_first(read):
    page = read(Sheet(26, 18).column(2, 2.5, PROSE).column(23, 5, "第三章方言", leading=1.15).image)
    assert_lines(page.lines, ["第三章方言", *PROSE])
    assert kinds(page)[0] == "margin"


def test_labels_in_a_figure_stay_out_of_the_running_text(read):
    sheet = Sheet(22, 33).column(2, 2.5, PROSE[:5]).column(2, 25.5, PROSE[5:])
    sheet.pen.ellipse([4 * 32, 10 * 32, 15 * 32, 21 * 32], outline=0, width=3)
    sheet.write(7, 14, "north").write(9, 18, "lake").write(4, 23, "Figure 2. The valley")
    page = read(sheet.image)
    assert_lines(page.lines, [*PROSE[:5], "Figure 2. The valley", *PROSE[5:]])
    assert kinds(page) == ["text", "figure", "caption", "text"]
    assert_lines(page.blocks[1].lines, ["north", "lake"])
    assert page.box(page.blocks[1]) == pytest.approx([128, 320, 480, 672], abs=20)


def test_the_short_last_line_of_a_paragraph_beside_a_figure_is_no_label(read):
    lines = [
        f"{PROSE[0]} {PROSE[1]}",
        f"{PROSE[2]} {PROSE[3]}",
        "at 3.05",
        f"{PROSE[4]} {PROSE[5]}",
        f"{PROSE[6]} {PROSE[7]}",
    ]
    sheet = Sheet(46, 14).column(12, 4, lines)
    sheet.pen.pieslice((70, 70, 355, 355), 30, 330, 120, 0, 3)
    assert_lines(read(sheet.image).lines, lines)


def test_large_headings_open_articles(read):
    sheet = Sheet(22, 24).write(2, 3, "Farming", size=1.7).column(2, 5.5, PROSE[:5])
    page = read(sheet.write(2, 14.5, "Language", size=1.7).column(2, 17, PROSE[5:]).image)
    assert [(block.kind, block.article) for block in page.blocks] == [
        ("heading", 1),
        ("text", 1),
        ("heading", 2),
        ("text", 2),
    ]


def test_a_photo_with_curl_desk_and_facing_page(read):
    sheet = book_page(Sheet(62, 27), 18).column(1.5, 8.5, PROSE)
    page = np.asarray(sheet.image, np.float32)[:, 13 * 32 :]
    page *= 0.85 - 0.3 * np.exp(-(((np.arange(page.shape[1]) - 5 * 32) / 40) ** 2))
    x, y = np.meshgrid(*(np.arange(size, dtype=np.float32) for size in page.shape[::-1]))
    bent = cv2.remap(page, x, y + 45 * (1 - x / page.shape[1]) ** 3 - 20, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    desk = np.asarray(Sheet(49, 6).write(20, 3.5, "Stationery 24").image) * np.linspace(0.2, 0.4, page.shape[1])
    assert_lines(read(Image.fromarray(np.vstack([bent, desk]).astype(np.uint8))).lines, book_lines())


def test_the_edges_of_a_book_make_no_table(read):
    sheet = Sheet(52, 32).write(47, 12, "ab")
    sheet.rule(1, 1, 1, 31).rule(1, 31, 51, 31).rule(44, 1, 44, 31).rule(45.5, 1, 45.5, 31)
    short = [line[:12] + "      " + line[12:22] for line in PROSE]
    sheet.column(3, 3, short * 2).column(24, 3, short * 2)
    page = read(sheet.image)
    assert_lines(page.lines[:20], short * 2)


def test_a_scribble_beside_short_lines_takes_no_text_away(read):
    lines = [line[:14] for line in PROSE * 2]
    sheet = Sheet(20, 32).column(7, 3, lines)
    sheet.pen.line([(110 + 100 * (step % 2), 300 + 14 * step) for step in range(12)], 0, 3)
    assert_lines([line for line in read(sheet.image).lines if len(line.text) > 8], lines, 0.2)


def test_text_set_sideways_is_read_after_the_rest(read):
    sheet = Sheet(32, 24).column(2, 2.5, PROSE + OTHER[:4])
    sheet.image.paste(Sheet(18, 7).column(1, 1.5, OTHER[5:9]).image.rotate(90, expand=True), (22 * 32, 2 * 32))
    page = read(sheet.image)
    assert_lines(page.lines, PROSE + OTHER[:4] + OTHER[5:9])
    assert (page.blocks[0].turn, page.blocks[-1].turn) == (0, 270)
    assert page.box(page.blocks[-1])[0] > 22 * 32
