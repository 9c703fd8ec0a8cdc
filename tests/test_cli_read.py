import json
import shutil

import pytest
from pages import PROSE, SAMPLE, SAMPLE_TEXT, assert_lines, error_rate, page_of


@pytest.mark.parametrize("suffix", ["pdf", "tif"])
def test_pages_are_parted_by_form_feeds_and_can_be_chosen(cli, tmp_path, suffix):
    first, *rest = (page_of(PROSE[start : start + 3]) for start in (0, 3, 6))
    first.save(tmp_path / f"book.{suffix}", save_all=True, append_images=rest, resolution=200)
    second, third = cli("read", f"book.{suffix}", "--pages", "2-").stdout.split("\f")
    assert_lines(second.splitlines(), PROSE[3:6])
    assert_lines(third.splitlines(), PROSE[6:9])


def test_bad_files_get_a_line_each_and_the_rest_is_read(cli, tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "cut.png").write_bytes(SAMPLE.read_bytes()[:3000])
    (tmp_path / "words.pdf").write_text("not a PDF")
    causes = {"missing.jpg": "No such file", "empty.png": "empty", "cut.png": "damaged", "words.pdf": "not a"}
    lines = cli("read", *causes, SAMPLE, "-o", "out", status=1).stderr.splitlines()
    for line, (name, cause) in zip(lines, causes.items(), strict=False):
        assert name in line
        assert cause in line
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["sample.txt"]


def test_inputs_never_share_an_output(cli, tmp_path):
    for number, name in enumerate(("a/p.png", "a/p.jpg", "b/p.png")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        page_of(PROSE[number : number + 2]).save(tmp_path / name)
    (tmp_path / "a/notes.txt").write_text("no page")
    cli("read", "a", "b", "-o", "out")
    assert len({path.read_text("utf-8") for path in (tmp_path / "out").iterdir()}) == 3


def test_json_has_each_glyph_with_box_confidence_and_alternatives(cli):
    document = json.loads(cli("read", SAMPLE, "-f", "json").stdout)
    assert document["version"] == 1
    lines = [line for block in document["pages"][0]["blocks"] for line in block["lines"]]
    assert error_rate(SAMPLE_TEXT, "".join(line["text"] for line in lines)) < 0.02
    glyph = lines[0]["words"][0]["glyphs"][0]
    assert glyph["text"] == "太"
    assert glyph["box"] == pytest.approx([56, 57, 92, 95], abs=6)
    assert 1 >= glyph["confidence"] > glyph["alternatives"][0]["confidence"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-f", "jsn"], "'json'"),
        (["--pages", "9-3"], "not a list of pages"),
        (["--model", "nowhere"], "no such model"),
        (["--model", SAMPLE], "not an ipa-yolo model"),
    ],
)
def test_wrong_usage(cli, options, message):
    assert message in cli("read", SAMPLE, *options, status=2).stderr


def test_eval_counts_planted_errors(cli, tmp_path, reader):
    shutil.copy(SAMPLE, tmp_path)
    (tmp_path / "sample.gt.txt").write_text(reader.read(SAMPLE).text.replace("bridge", "fridge"), "utf-8-sig")
    report = json.loads(cli("eval", ".", "--json").stdout)
    assert report["confusions"] == [{"truth": "f", "read": "b", "count": 1}]
    assert (report["cer"], report["wer"]) == (1 / report["characters"], 1 / report["words"])
    assert "f -> b" in cli("eval", ".").stdout


def test_eval_scores_boxes(cli):
    cli("data", "synth", "--count", 60, "--width", 640, "-o", "drawn")
    report = json.loads(cli("eval", "drawn", "--json").stdout)
    assert min(report[key] for key in ("precision", "recall", "map50", "accuracy_large", "accuracy_small")) > 0.7
    assert report["cer"] < 0.2
    assert sum(row["boxes"] for row in report["classes"].values()) == report["boxes"]
