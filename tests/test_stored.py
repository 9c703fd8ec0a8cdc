"""What users stored with a release must open in every later one. Never write the files in stored/ anew."""

import json
from pathlib import Path

import onnx
import pytest
import torch
from pages import Sheet

from ipa_yolo import YOLOIPA, load_json
from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.errors import UsageError
from ipa_yolo.reader.network import OnnxNetwork

STORED = Path(__file__).parent / "stored/1"


def test_a_dataset():
    sample = open_dataset(STORED / "dataset").split("train")[0]
    assert sample.symbols == ["1", "ŋ", "\u0303", "山"]
    assert sample.labels[1][1:] == pytest.approx((30, 20, 44, 42, 36, 32, 0), abs=0.01)


@pytest.mark.parametrize("name", ["detector.pt", "detector_int8.onnx"])
def test_a_detector(name):
    (result,) = YOLOIPA(STORED / name).predict(Sheet(10, 3).write(1, 1.8, "oxo xxo oox").image)
    found = sorted(result.summary(), key=lambda glyph: glyph["box"]["x1"])
    assert "".join(glyph["name"] for glyph in found) == "oxoxxooox"


@pytest.mark.parametrize("name", ["classifier.pt", "classifier.onnx"])
def test_a_classifier(name):
    results = YOLOIPA(STORED / name).predict([Sheet(3, 2).write(1, 1.3, digit).image for digit in "258"])
    assert [result.names[result.probs.top1] for result in results] == list("258")


def test_json_output(tmp_path, cli):
    stored = load_json(STORED / "output.json")
    assert stored["pages"][0]["blocks"][0]["lines"][0]["words"][1]["glyphs"][0]["text"] == "s"

    def keys(value):
        if isinstance(value, dict):
            return {key: keys(own) for key, own in value.items()}
        return keys(value[0]) if isinstance(value, list) else None

    Sheet(8, 3).write(1, 1.8, "食饭 sieŋ").image.save(tmp_path / "page.png")
    assert keys(json.loads(cli("read", "page.png", "-f", "json").stdout)) == keys(stored)


def test_files_of_a_newer_release_are_refused(tmp_path):
    torch.save(torch.load(STORED / "classifier.pt") | {"ipa_yolo_format": 2}, tmp_path / "new.pt")
    model = onnx.load(STORED / "classifier.onnx")
    next(entry for entry in model.metadata_props if entry.key == "ipa_yolo_format").value = "2"
    onnx.save(model, tmp_path / "new.onnx")
    (tmp_path / "new.json").write_text('{"version": 2}')
    for load, name in ((YOLOIPA, "new.pt"), (OnnxNetwork, "new.onnx"), (load_json, "new.json")):
        with pytest.raises(UsageError, match="newer ipa-yolo"):
            load(tmp_path / name)
