import csv
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pycldf
import pytest
from pages import SAMPLE
from PIL import Image
from test_tables import GRID, RULINGS, table

from ipa_yolo import IpaYoloError, write
from ipa_yolo.formats import FORMATS


@pytest.fixture(scope="module")
def document(reader):
    return reader.read(SAMPLE)


@pytest.fixture(scope="module")
def table_document(reader, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "table.png"
    table(GRID, *RULINGS["ruled"]).image.save(path)
    return reader.read(path)


def misread(document, texts):
    """The document as if the first glyph of these words had been read, unsurely, as something awkward."""
    (page,) = document.pages
    glyphs = page.glyphs
    classes, presence, names = glyphs.classes.copy(), glyphs.presence.copy(), list(glyphs.names)
    for word in (word for line in page.lines for word in line.words if word.text in texts):
        classes[word.rows[0], 0], presence[word.rows[0]] = len(names), 0.4
        names.append(texts[word.text])
    return replace(
        document, pages=[replace(page, glyphs=replace(glyphs, names=names, classes=classes, presence=presence))]
    )


def test_the_command_writes_every_format_for_blank_and_printed_pages(cli, tmp_path):
    Image.open(SAMPLE).save(tmp_path / "two.tif", save_all=True, append_images=[Image.new("L", (300, 200), 255)])
    cli("read", "two.tif", "-o", "out", "-f", ",".join(FORMATS))
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"two" + form.suffix for form in FORMATS.values()}
    assert len(list((tmp_path / "out/two.page.xml").iterdir())) == 2


def test_a_pdf_never_replaces_its_input(cli, tmp_path, reader):
    Image.open(SAMPLE).save(tmp_path / "book.pdf", resolution=200)
    before = (tmp_path / "book.pdf").read_bytes()
    cli("read", "book.pdf", "-o", ".", "-f", "pdf")
    with pytest.raises(IpaYoloError, match="its own input"):
        write(reader.read(tmp_path / "book.pdf"), tmp_path / "book.pdf")
    assert (tmp_path / "book.pdf").read_bytes() == before
    assert (tmp_path / "book.pdf.pdf").exists()


def test_a_page_that_is_one_table_gives_just_its_grid(table_document, tmp_path):
    write(table_document, tmp_path / "t.tsv")
    assert [line.split("\t") for line in (tmp_path / "t.tsv").read_text("utf-8").splitlines()] == GRID
    write(table_document, tmp_path / "t.tsv", long=True)
    assert (tmp_path / "t.tsv").read_text("utf-8").splitlines()[1].split("\t")[:3] == ["山", "北京", "san"]


@pytest.mark.parametrize("suffix", ["tsv", "xlsx"])
def test_cells_stay_text_in_libreoffice(table_document, tmp_path, suffix):
    awkward = {"san": "=1+", "suei": "-", "tien": "+", "fen": "@", "sam": '"'}
    write(misread(table_document, awkward), tmp_path / f"t.{suffix}")
    profile, options = (
        f"-env:UserInstallation={tmp_path.as_uri()}/office",
        ["--infilter=CSV:9,34,76"] * (suffix == "tsv"),
    )
    convert = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", f"t.{suffix}"]
    subprocess.run(["soffice", profile, "--headless", *options, *convert], cwd=tmp_path, check=True)
    with (tmp_path / "t.csv").open(encoding="utf-8") as file:
        shown = [[cell.strip() for cell in row] for row in csv.reader(file)]
    assert shown == [[awkward[cell] + cell[1:] if cell in awkward else cell for cell in row] for row in GRID]


def test_xlsx_stores_strings_and_colours_the_doubtful(table_document, tmp_path):
    write(misread(table_document, {"san": "="}), tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert {cell.data_type for row in sheet.rows for cell in row if cell.value} == {"s"}
    assert (sheet["B2"].fill.fill_type, sheet["A2"].fill.fill_type) == ("solid", None)


def test_cldf_validates_and_follows_the_profile(document, table_document, tmp_path):
    def forms(source, **options):
        write(source, tmp_path / "list.cldf", **options)
        dataset = pycldf.Wordlist.from_metadata(tmp_path / "list.cldf/Wordlist-metadata.json")
        assert dataset.validate()
        return [
            (form.language.cldf.name, form.parameter.cldf.name, form.cldf.value, form.cldf.form)
            for form in dataset.objects("FormTable")
        ]

    assert len(forms(document)) == 8
    assert forms(document)[0][1] == "日头"
    assert ("福州", "山", "sang", "sanɡ") in forms(table_document, profile="ipa")


@pytest.mark.parametrize(
    ("suffix", "texts"),
    [
        (".hocr", lambda root: [e.text for e in root.iterfind(".//*[@class='ocrx_word']")]),
        (".alto.xml", lambda root: [e.get("CONTENT") for e in root.iterfind(".//{*}String")]),
        (".page.xml", lambda root: [e.text for e in root.iterfind(".//{*}Word/{*}TextEquiv/{*}Unicode")]),
    ],
)
def test_xml_holds_every_word(document, table_document, tmp_path, suffix, texts):
    for source in (document, table_document):
        write(replace(source, source=tmp_path / 'a<&"\x01.png'), tmp_path / f"p{suffix}")
        assert texts(ElementTree.parse(tmp_path / f"p{suffix}")) == source.text.split()


@pytest.mark.parametrize("turn", [0, 90])
def test_pdftotext_gives_back_the_text_and_the_page_looks_the_same(reader, tmp_path, turn):
    Image.open(SAMPLE).rotate(-turn, expand=True).save(tmp_path / "p.png", dpi=(300, 300))
    document = reader.read(tmp_path / "p.png")
    write(document, tmp_path / "p.pdf")
    result = subprocess.run(["pdftotext", "-raw", tmp_path / "p.pdf", "-"], capture_output=True, encoding="utf-8")
    assert (result.stdout.strip(), result.stderr) == (document.text.strip(), "")
    subprocess.run(["pdftoppm", "-r", "300", "-gray", "-singlefile", tmp_path / "p.pdf", tmp_path / "p"], check=True)
    shown, original = np.asarray(Image.open(tmp_path / "p.pgm")), np.asarray(Image.open(SAMPLE), int)
    assert np.abs(shown[: len(original), : original.shape[1]] - original).mean() < 4


def test_the_text_of_a_pdf_lies_on_its_picture(document, tmp_path):
    write(document, tmp_path / "p.pdf")
    boxes = subprocess.run(["pdftotext", "-bbox", "-r", "300", tmp_path / "p.pdf", "-"], capture_output=True).stdout
    word = next(e for e in ElementTree.fromstring(boxes).iterfind(".//{*}word") if e.text == "太阳")
    page = document.pages[0]
    assert [float(word.get(key)) for key in ("xMin", "yMin", "xMax", "yMax")] == pytest.approx(
        page.box(page.lines[0].words[0]), abs=6
    )


def test_the_proof_sheet_in_chromium(table_document, tab, tmp_path):
    markup = '<img src=x onerror="document.title=1"><b>'
    write(misread(table_document, {"suei": markup}), tmp_path / "p.html")
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto((tmp_path / "p.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [(tmp_path / "p.html").as_uri()]
    assert tab.locator("figcaption").nth(1).inner_text() == f"北京 san {markup}uei tien fen"
    assert tab.evaluate("[...document.images].map(image => image.naturalWidth > 300)") == [True] * len(GRID)
    picture, text = (tab.locator(tag).first.bounding_box() for tag in ("img", "figcaption"))
    assert picture["y"] + picture["height"] <= text["y"]
    assert tab.locator("mark", has_text="<b>").get_attribute("title").count("%") == 4
    assert (tab.title(), tab.locator("b").count()) == ("table.png", 0)
