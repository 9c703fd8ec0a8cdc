import json

import pytest
from pages import PROSE, page_of
from PIL import Image

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.data.importers import import_dataset
from ipa_yolo.data.importers.source import Source
from ipa_yolo.data.lines import labelled_lines
from ipa_yolo.errors import UsageError
from ipa_yolo.sample import spelled


def picture(path, shade=200):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (200, 100), (shade, 0, 0)).save(path)


def boxes_in(folder):
    return {
        f"{split}/{name}": [(label.symbol, *map(round, label.box)) for label in sample.labels]
        for split, sample, name, _ in open_dataset(folder).entries()
    }


def box(label, key="rectanglelabels", name="r1", **value):
    value = {"x": 10, "y": 20, "width": 30, "height": 40, key: [label]} | value
    return {"id": name, "from_name": "anything", "to_name": "scan", "type": key, "origin": "prediction", "value": value}


def task(number, address, *annotations, **rest):
    return {"id": number, "data": {"ocr": address}, "annotations": list(annotations)} | rest


def test_a_label_studio_export(cli, tmp_path):
    for name in ("my page (1).png", "0a1b2c3d-uploaded.jpg", "sub/汉.png"):
        picture(tmp_path / "images" / name)
    unlabelled = {"id": "r1", "type": "rectangle", "value": {"x": 10, "y": 20, "width": 30, "height": 40}}
    point = {"id": "p", "type": "keypointlabels", "value": {"x": 1, "y": 1, "width": 1, "keypointlabels": ["k"]}}
    tasks = [
        task(
            1,
            "/data/upload/3/99aabbcc-my_page_1.png",
            {"result": [box("no"), box("ŋ", name="r2", x=50, rotation=90), point]},
        ),
        task(
            2,
            "/data/upload/3/0a1b2c3d-uploaded.jpg",
            {"result": [unlabelled, box("e\u0301", "labels")]},
            {"result": [box("1")]},
        ),
        task(3, "/data/local-files/?d=sub/%E6%B1%89.png", {"result": [unlabelled, box("a: b", "text")]}),
        task(4, "gone.png", {"result": [box("x")], "was_cancelled": True}),
        task(5, "gone.png", predictions=[{"result": [box("x")]}]),
    ]
    (tmp_path / "export.json").write_text(json.dumps(tasks), encoding="utf-8-sig")
    notes = cli("data", "import", "export.json", "--images", "images", "-o", "out").stderr
    assert boxes_in(tmp_path / "out") == {
        "train/0a1b2c3d-uploaded-2.jpg": [("1", 20, 20, 80, 60)],
        "train/0a1b2c3d-uploaded.jpg": [("é", 20, 20, 80, 60)],
        "train/my page (1).png": [("no", 20, 20, 80, 60), ("ŋ", 60, 20, 100, 80)],
        "train/汉.png": [("a: b", 20, 20, 80, 60)],
    }
    for note in ("cancelled annotations (1): task 4", "drafts (1): task 5", "not boxes (1): task 1"):
        assert note in notes


def test_an_address_without_a_suffix(tmp_path):
    picture(tmp_path / "image1.jpg")
    (tmp_path / "export.json").write_text(json.dumps([task(1, "/image1", {"result": [box("a")]})]))
    import_dataset(Source(tmp_path / "export.json"), tmp_path / "out")
    assert list(boxes_in(tmp_path / "out")) == ["train/image1.jpg"]


@pytest.mark.parametrize(
    ("export", "cause"),
    [
        ("[{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[3]", "task 1"),
        (json.dumps([task(1, "../secret.png", {"result": [box("a")]})]), "secret.png is not in"),
        (json.dumps([task(1, "a.png", {"result": [box("a", width="wide")]})]), "task 1: a box: width"),
        (json.dumps([task(1, "a.png", {"result": 4})]), "result"),
        (json.dumps([task(1, "a.png")]), "no boxes"),
    ],
    ids=range(7),
)
def test_a_bad_export_is_named_and_nothing_is_written(tmp_path, export, cause):
    picture(tmp_path / "in/a.png")
    picture(tmp_path / "secret.png")
    (tmp_path / "in/export.json").write_text(export)
    with pytest.raises(UsageError, match=f"export.json.*{cause}"):
        import_dataset(Source(tmp_path / "in/export.json"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_coco_with_a_file_for_each_split(tmp_path):
    for split, shade in (("train", 100), ("valid", 200)):
        picture(tmp_path / "in" / split / "a.png", shade)
        coco = {
            "images": [{"id": 7, "file_name": "a.png", "width": 400, "height": 200}],
            "categories": [{"id": 3, "name": "ɕ"}, {"id": 9, "name": "unused"}],
            "annotations": [{"image_id": 7, "category_id": 3, "bbox": [shade, 20, 40, 60]}],
        }
        (tmp_path / "in" / split / "_annotations.coco.json").write_text(json.dumps(coco))
    import_dataset(Source(tmp_path / "in"), tmp_path / "out")
    assert boxes_in(tmp_path / "out") == {
        "train/a.png": [("ɕ", 50, 10, 70, 40)],
        "val/a.png": [("ɕ", 100, 10, 120, 40)],
    }
    assert (tmp_path / "out/images/val/a.png").read_bytes() == (tmp_path / "in/valid/a.png").read_bytes()


def test_a_roboflow_folder(tmp_path):
    picture(tmp_path / "in/valid/images/a_jpg.rf.01.jpg")
    (tmp_path / "in/valid/labels").mkdir()
    (tmp_path / "in/valid/labels/a_jpg.rf.01.txt").write_text("1 0.5 0.5 0.2 0.4\n0 0.1 0.1 0.3 0.1 0.2 0.5")
    (tmp_path / "in/data.yaml").write_text("val: ../valid/images\ntest: ../test/images\nnc: 2\nnames: ['a', 'yes']")
    import_dataset(Source(tmp_path / "in"), tmp_path / "out")
    assert boxes_in(tmp_path / "out") == {"val/a_jpg.rf.01.jpg": [("yes", 80, 30, 120, 70), ("a", 20, 10, 60, 50)]}


def words_in(folder):
    ((_, sample, *_),) = open_dataset(folder).entries()
    return sample, [spelled(word) for line in labelled_lines(sample) for word in line]


def test_a_born_digital_pdf_gives_tight_boxes_and_a_scan_gives_none(tab, tmp_path):
    tab.set_content("<p style='font: 16pt \"Charis SIL\"'>ŋã<sup>55</sup> tʰɔ́ fine 汉字</p>")
    tab.pdf(path=tmp_path / "book.pdf", width="100mm", height="30mm")
    import_dataset(Source(tmp_path / "book.pdf"), tmp_path / "out")
    sample, words = words_in(tmp_path / "out")
    assert words == ["ŋã⁵⁵", "tʰɔ́", "fine", "汉字"]
    assert sample.symbols.count("\u0303") == 1
    ink = sample.image < 128
    for left, top, right, bottom in sample.boxes.round().astype(int):
        ink[top - 1 : bottom + 1, left - 1 : right + 1] = False
    assert not ink.any()
    page_of(PROSE).save(tmp_path / "scan.pdf")
    with pytest.raises(UsageError, match="scanned"):
        import_dataset(Source(tmp_path / "scan.pdf"), tmp_path / "none")


def test_pages_with_transcriptions(cli, tmp_path):
    page_of(PROSE[:3]).rotate(90, expand=True).save(tmp_path / "page.jpg")
    (tmp_path / "page.gt.txt").write_text("\n".join(PROSE[:3]))
    count = len("".join(PROSE[:3]).replace(" ", ""))
    assert f"{count} of {count} characters" in cli("data", "import", "page.jpg", "-o", "out").stderr
    assert words_in(tmp_path / "out")[1] == " ".join(PROSE[:3]).split()
