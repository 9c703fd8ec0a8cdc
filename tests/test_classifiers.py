import csv
import json
import shutil

import numpy as np
import pytest
import torch
import yaml
from pages import HEI, Sheet, page_of
from PIL import ImageOps

from ipa_yolo import YOLOIPA, Reader
from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.reader.crops import cut_crops
from ipa_yolo.reader.network import OnnxNetwork
from ipa_yolo.synth.catalogue import installed_fonts
from ipa_yolo.tasks.model import train_recipe
from ipa_yolo.tasks.torch_network import TorchNetwork

HANZI = {
    "render": {
        "characters": {"天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收冬藏": 1},
        "wear": 0.4,
        "train": {"images": 60, "fonts": ["sungti", "microhei", "kaiti"]},
        "val": {"images": 3, "fonts": ["zenhei"]},
    }
}
SHORT_RUNS = {
    "lenet5": {"epochs": 3, "batch": 32, "optimizer": "Adam", "lr0": 0.003, "momentum": 0.9},
    "model-a": {"epochs": 2, "lr_step": 1},
    "mnist": {"epochs": 2, "batch": 64, "fraction": 0.5},
    "googlenet": {"epochs": 5, "batch": 32, "sgd_after": 0.6, "save_period": 1},
    "hanzi": {"epochs": 3, "batch": 32},
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classifiers")
    (folder / "data.yaml").write_text(yaml.safe_dump(HANZI))
    trained = {}

    def run(recipe):
        data = {"data": str(folder)} if recipe in ("googlenet", "hanzi") else {}
        if recipe not in trained:
            keys = SHORT_RUNS[recipe] | data | {"project": str(folder), "plots": recipe == "model-a"}
            trained[recipe] = train_recipe(recipe, keys)
        return trained[recipe]

    return run


def column(folder, name):
    with (folder / "results.csv").open() as file:
        return [float(row[name]) for row in csv.DictReader(file)]


@pytest.mark.parametrize("recipe", SHORT_RUNS)
def test_each_recipe_learns_and_its_export_agrees(runs, recipe):
    assert column(runs(recipe), "metrics/accuracy_top1")[-1] > 0.8
    model = YOLOIPA(runs(recipe))
    exported = OnnxNetwork(model.export(format="onnx"))
    sample = open_dataset(model.overrides["data"]).split("val")[0]
    crops = cut_crops(sample.image, sample.boxes, exported.crop_size)
    own, theirs = TorchNetwork(model.model, torch.device("cpu")).run(crops), exported.run(crops)
    assert np.array_equal(own[0][:, 0], theirs[0][:, 0])
    assert np.allclose(own[1], theirs[1], atol=0.03)


def test_the_schedules_of_the_papers(runs):
    assert column(runs("model-a"), "lr/pg0") == [0.01, 0.001]
    assert [column(runs("googlenet"), f"lr/pg{group}")[-1] for group in range(3)] == [0.001] * 3
    assert {"results.svg", "confusion_matrix.svg"} <= {path.name for path in runs("model-a").iterdir()}


def test_a_run_resumes_after_the_change_to_sgd(runs, tmp_path):
    folder = shutil.copytree(runs("googlenet"), tmp_path / "run")
    (results := folder / "results.csv").write_text("".join(results.read_text().splitlines(True)[:5]))
    train_recipe("googlenet", {"resume": str(folder / "weights/epoch3.pt")})
    assert column(folder, "lr/pg0")[3:] == [0.001, 0.001]
    assert column(folder, "metrics/accuracy_top1")[-1] > 0.8


def test_eval_and_predict_take_a_classifier(runs, cli, tmp_path):
    report = json.loads(cli("eval", "digits", "--model", runs("mnist"), "--json").stdout)
    assert report["accuracy_top1"] == pytest.approx(max(column(runs("mnist"), "metrics/accuracy_top1")), abs=0.005)
    ImageOps.invert(Sheet(3, 2).write(1, 1.3, "4").image).save(tmp_path / "four.png")
    assert json.loads(cli("predict", runs("mnist"), "four.png").stdout)["predictions"][0]["name"] == "4"
    assert "knows no hanzi" in cli("read", "four.png", "--model", runs("mnist"), status=2).stderr


def test_characters_are_added_from_a_font_or_from_crops(runs, cli, tmp_path):
    page_of(["天地鼎日月", "秋收冬藏厝"], 44).save(tmp_path / "page.png")
    assert not {"鼎", "厝"} & set(Reader(runs("hanzi")).read(tmp_path / "page.png").text)
    cli("hanzi", "add", "鼎", installed_fonts()[HEI], "--model", runs("hanzi"), "-o", "mine.onnx")
    Sheet(2, 2, 50).write(0.5, 1.3, "厝").image.save(tmp_path / "crop.png")
    cli("hanzi", "add", "厝", "crop.png", "--model", "mine.onnx", "-o", "mine.onnx")
    assert {"鼎", "厝"} <= set(cli("read", "page.png", "--model", "mine.onnx").stdout)
    assert "None of the fonts" in cli("hanzi", "add", "𠊎", installed_fonts()[HEI], "-o", "other.onnx", status=2).stderr


def test_the_shipped_classifier_covers_the_cjk_blocks():
    network = OnnxNetwork("hanzi")
    assert set(map(chr, [*range(0x4E00, 0xA000), *range(0x3400, 0x4DB6)])) | set("𠊎𣍐") <= set(network.names)
    assert network.path.stat().st_size < 15e6
