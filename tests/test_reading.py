import subprocess
import sys

import numpy as np
import onnx
import pytest
from pages import PROSE, SAMPLE, SAMPLE_TEXT, TYPEWRITER, Sheet, assert_lines, error_rate, page_of
from PIL import Image

from ipa_yolo.document import DOUBTFUL
from ipa_yolo.reader.network import OnnxNetwork


def test_the_sample_page(reader):
    assert error_rate(SAMPLE_TEXT, reader.read(SAMPLE).text) < 0.02


@pytest.mark.parametrize(("em", "degrees"), [(17, 0), (32, 7), (60, -4), (140, 0)])
def test_size_and_skew_are_found(read, em, degrees):
    page = read(page_of(PROSE, em).rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255))
    assert_lines(page.lines, PROSE)
    assert error_rate("".join(PROSE), page.text) < 0.01


def test_uneven_light(read):
    grey = np.asarray(page_of(PROSE))
    shaded = (grey * 0.8 + 40) * np.linspace(0.35, 1, grey.shape[1])
    assert error_rate("".join(PROSE), read(Image.fromarray(shaded.astype(np.uint8))).text) < 0.01


def test_spaces_are_as_printed(read):
    for style in ({}, {"face": TYPEWRITER}):
        words = [[len(word.text) for word in line.words] for line in read(page_of(PROSE, **style)).lines]
        assert words == [[len(word) for word in line.split()] for line in PROSE]


def test_marks_attach_to_their_bases(read):
    lines = ["mã́ tɔ̀ kɛ̃ nǔ šū lô", "ɓá ɗè ŋɔ́ bɛ̀ çö"]
    assert read(page_of(lines, 40, face=TYPEWRITER)).text.splitlines() == lines


def test_look_alikes_stay_apart(read):
    lines = ["tʻaŋ kʼaŋ maːn ma:n", "pʼu tʻu kuːt ku:t"]
    assert read(page_of(lines, 48, face="CharisSIL-Regular.ttf")).text.splitlines() == lines


def test_stacked_tone_digits_read_upper_row_first(read):
    sheet = Sheet(16, 7, 44)
    for y in (2.5, 4.5):
        for x, syllable, upper, lower in ((2, "ma", "23", "11"), (6, "tu", "52", "33")):
            sheet.write(x, y, syllable, TYPEWRITER)
            sheet.write(x + 1.25, y - 0.33, upper, TYPEWRITER, 0.5).write(x + 1.25, y + 0.12, lower, TYPEWRITER, 0.5)
    assert read(sheet.image).text == "ma²³₁₁ tu⁵²₃₃\n" * 2


def test_underlines_are_data_and_not_text(read):
    sheet = Sheet(16, 7).column(2, 2.5, ["食饭 sieŋ puoŋ", "腹里 puk tie"], 1.7).rule(2, 2.72, 3, 2.72)
    page = read(sheet.image)
    assert page.lines[0].words[0].text == "食饭"
    assert [line.words[0].underlines for line in page.lines] == [[1, 0], [0, 0]]


def test_hanzi_squares_and_circled_numbers(read):
    lines = ["①厝边頭尾□仔", "②鼎镬與㾪侬", "③蟑螂叫做虼蚻"]
    assert read(page_of(lines, 40)).text.replace(" ", "").splitlines() == lines


def test_no_glyph_is_lost_or_doubled_on_a_page_of_many_tiles(read):
    sheet = Sheet(80, 76)
    for x in range(2, 70, 19):
        sheet.column(x, 2, PROSE * 5)
    assert abs(len("".join(read(sheet.image).text.split())) - 20 * len("".join("".join(PROSE).split()))) <= 6


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (800, 600)])
def test_a_blank_page_has_no_text(read, size):
    assert read(Image.new("L", size, 250)).text == ""


def test_reading_never_imports_torch():
    script = f"import ipa_yolo, sys; assert ipa_yolo.read({str(SAMPLE)!r}).text; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("face", "direction", "text"),
    [
        ("Linux Libertine O", "ltr", "жители верхней долины держат пчёл<br>и растят ячмень на сухих террасах"),
        ("Noto Serif Devanagari", "ltr", "ऊपरी घाटी के लोग मधुमक्खी पालते हैं<br>और खेतों में जौ उगाते हैं"),
        ("Noto Naskh Arabic", "rtl", "يربي سكان الوادي الأعلى النحل<br>ويزرعون الشعير في المدرجات القديمة"),
    ],
    ids=["cyrillic", "devanagari", "arabic"],
)
def test_other_scripts_never_read_as_confident_ipa(tab, reader, tmp_path, face, direction, text):
    ours = f"<p style='font-family: Linux Libertine O'>{'<br>'.join(PROSE[:3])}</p>"
    theirs = f"<p dir={direction} style='font-family: {face}'>{text}</p>"
    tab.set_content(f"<body style='font-size: 32px; line-height: 1.7; width: 18em; margin: 2em'>{ours}{theirs}")
    tab.screenshot(path=tmp_path / "page.png")
    (page,) = reader.read(tmp_path / "page.png").pages
    assert_lines(page.lines[:3], PROSE[:3], 0.04)
    assert sum(line.text.count("\ufffd") for line in page.lines[3:]) > 15
    assert max(page.confidences[row] for line in page.lines[3:] for row in line.rows) < DOUBTFUL


@pytest.mark.parametrize("name", ["ipa", "hanzi"])
def test_convolutions_have_seven_bit_weights_so_that_no_processor_overflows(name):
    tensors = map(onnx.numpy_helper.to_array, onnx.load(OnnxNetwork(name).path).graph.initializer)
    assert max(np.abs(own.astype(int)).max() for own in tensors if own.dtype == np.int8 and own.ndim == 4) == 64
