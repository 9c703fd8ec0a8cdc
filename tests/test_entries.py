from pages import PROSE, Sheet, error_rate, page_of

from ipa_yolo.lists.entries import contents
from ipa_yolo.lists.profiles import PROFILES
from ipa_yolo.lists.text import joined, underlined


def passages(reader, path, *images):
    images[0].save(path / "book.tif", save_all=True, append_images=images[1:])
    return contents(reader.read(path / "book.tif"))


def fields(parts):
    return [[field.text.replace(" ", "") for field in part.fields()] for part in parts if part.kind == "entry"]


def test_a_dialect_word_list(reader, tmp_path):
    lines = [
        "热头 ni²¹tau⁵²    太阳",
        "月光 nuo²¹kuon⁴⁴    月亮，也指月亮照下来",
        "  的光。",
        "落雨 lo²¹y³³",
        "□□ pa²¹la⁴⁴    雷声",
    ]
    sheet = Sheet(26, 15).write(6, 2.5, "一、天文").column(2, 5, lines[:2], 1.6).write(3, 8.2, lines[2].strip())
    parts = passages(reader, tmp_path, sheet.column(2, 9.8, lines[3:], 1.6).rule(2, 5.22, 3, 5.22).image)
    assert fields(parts) == [
        ["热头", "ni²¹tau⁵²", "太阳"],
        ["月光", "nuo²¹kuon⁴⁴", "月亮，也指月亮照下来的光。"],
        ["落雨", "lo²¹y³³", ""],
        ["□□", "pa²¹la⁴⁴", "雷声"],
    ]
    assert {part.heading for part in parts} == {"一、天文"}
    assert underlined(parts[1].signs) == "热 single"


def dictionary(sheet, x, lines):
    for number, line in enumerate(lines):
        sheet.write(x + line.startswith(" "), 4.5 + 1.3 * number, line.strip())
    return sheet


def test_an_entry_goes_on_over_columns_and_pages(reader, tmp_path):
    def entry(word, *gloss):
        return [f"{word} [{word}] {gloss[0]}", *(" " + line for line in gloss[1:])]

    first = entry("bana", "a basket that is made", "from reeds.") + entry("beke", "to sow the seed by", "hand.")
    second = entry("dumo", "the upper terrace of", *PROSE[:5], "and so on.")
    third = entry("kesa", "a small wooden spoon", "for honey.") + entry(
        "mota", "the path that leads", *PROSE[5:9], "uphill."
    )
    fourth = entry("nuba", "a cloud on the peak", "at dawn.") + entry("sena", "barley that is ready", "to cut.")
    one = dictionary(dictionary(Sheet(42, 18), 2, first + second[:4]), 22, second[4:] + third[:5]).write(19, 16.5, "7")
    two = dictionary(Sheet(42, 18), 2, third[5:] + fourth).write(19, 16.5, "8")
    parts = passages(reader, tmp_path, one.image, two.image)
    entries = [part for part in parts if part.kind == "entry"]
    assert [row[:2] for row in fields(parts)] == [
        [w, f"[{w}]"] for w in ("bana", "beke", "dumo", "kesa", "mota", "nuba", "sena")
    ]
    assert error_rate("".join(second), joined(entries[2].signs).text) < 0.03
    assert error_rate("".join(third[2:]), joined(entries[4].signs).text) < 0.03
    assert [entry.page.printed_number for entry in entries] == ["7"] * 5 + ["8"] * 2


def test_prose_is_kept_as_plain_text(reader, tmp_path):
    parts = passages(
        reader, tmp_path, page_of(["     " + PROSE[0][:30], *PROSE[1:4], "of it.", "     " + PROSE[4][:30], *PROSE[5:]])
    )
    assert {part.kind for part in parts} == {"text"}
    assert sum(len(part.lines) for part in parts) == 11


def test_profiles():
    assert [PROFILES[name]("tʻã:gɡ") for name in PROFILES] == ["tʻã:gɡ", "tʰãːɡɡ", "tʰãːgg", "tʰa\u0303ːɡɡ"]
