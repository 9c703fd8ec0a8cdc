import json
from itertools import product

import numpy as np
import pytest
import torch
from pages import Sheet, assert_lines
from PIL import Image, ImageDraw, ImageOps
from servers import Served, opened
from test_classifiers import column

from ipa_yolo import YOLOIPA, IpaYoloError
from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.data.importers import import_dataset
from ipa_yolo.data.importers.source import Source
from ipa_yolo.handwriting.glyphs import font_glyphs, hand_glyphs, source_face
from ipa_yolo.reader.network import OnnxNetwork
from ipa_yolo.tasks.generate.measures import generated, kid, recognised
from ipa_yolo.tasks.model import train_recipe
from ipa_yolo.tasks.torch_network import TorchNetwork

TEXT = "天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收冬藏川小儿以心们"
TINY = {"imgsz": 32, "width": 4, "blocks": 1, "fraction": 20, "characters": 20, "plots": False}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generator")
    (folder / "data.yaml").write_text(
        "render: {characters: {common: 1}, wear: 0, train: &s {images: 10, fonts: [cwtex-hei]}, val: *s}"
    )
    return train_recipe(
        "cyclegan", {"data": str(folder), "project": str(folder), "epochs": 2, "fraction": 320, "characters": 300}
    )


def test_it_learns_the_style_and_stays_legible(run, cli):
    report = json.loads(cli("eval", run.parent, "--model", run, "--json").stdout)
    assert report["kid"] < 0.6 * report["kid_source"]
    assert report["kid_hand"] < 0.2 * report["kid_source"]
    assert report["legibility"] > 0.8
    assert report["legibility"] == pytest.approx(column(run, "metrics/legibility")[-1], abs=0.01)
    assert {"epoch1.png", "epoch2.png"} == {path.name for path in (run / "samples").iterdir()}


def test_the_export_agrees_and_predict_works(run):
    sources, model = font_glyphs(source_face("ukai"), TEXT, 64), YOLOIPA(run)
    own = generated(TorchNetwork(model.model, torch.device("cpu")), sources).astype(int)
    assert np.abs(own - generated(OnnxNetwork(model.export()), sources)).max() <= 1
    assert recognised(model.predict(sources[0])[0].picture[None]) == ["天"]


@pytest.mark.parametrize("vertical", [[], ["--vertical"]])
def test_generated_text_reads_back(run, cli, tmp_path, vertical):
    lines = [TEXT[:8], TEXT[12:20], TEXT[20:24]]
    (tmp_path / "text.txt").write_text(f"{lines[0]}\r\n{lines[1]}{lines[2]}", encoding="utf-8-sig")
    cli("generate", "text.txt", "--model", run, "-o", "out.png", "--length", "8", *vertical)
    assert_lines(cli("read", "out.png").stdout.splitlines(), lines, 0.26)


def test_a_dataset_is_written_and_a_missing_character_is_named(run, cli, tmp_path):
    cli("generate", TEXT, "--model", run, "-o", "set", "--dataset")
    assert json.loads(cli("eval", "set", "--model", "hanzi", "--json").stdout)["accuracy_top1"] > 0.8
    assert "😀 (U+1F600)" in cli("generate", "天😀", "--model", run, "-o", "out.png", status=2).stderr
    assert not (tmp_path / "out.png").exists()


def test_browse_shows_source_output_and_hand(run, tmp_path):
    with Served(["browse", run.parent, "--model", run, "--port", "0"], tmp_path) as served:
        _, samples = opened(served)
        assert samples.count_documents({}) == 500
        assert 1 - samples.count_documents({"cyclegan_errors": 1}) / 500 == pytest.approx(
            column(run, "metrics/legibility")[-1], abs=0.01
        )
        assert Image.open(samples.find_one()["filepath"]).width == 3 * 96


@pytest.mark.parametrize("recipe", ["cyclegan-paper", "cyclegan-plain"])
def test_the_recipes_of_the_paper_train_and_resume(recipe, tmp_path):
    keys = TINY | {"project": str(tmp_path), "lr0": 0.01, "fraction": 100}
    folder = train_recipe(recipe, keys | {"epochs": 2, "save_period": 1})
    first, second = column(folder, "train/cycle_loss")
    (folder / "weights/best.onnx").unlink()
    train_recipe(recipe, {"resume": str(folder / "weights/epoch0.pt")})
    _, again = column(folder, "train/cycle_loss")
    assert (folder / "weights/best.onnx").exists()
    assert max(second, again) < 0.8 * first


def test_collapse_stops_the_run(tmp_path):
    with pytest.raises(IpaYoloError, match=r"collapsed|diverged"):
        train_recipe("cyclegan-paper", TINY | {"project": str(tmp_path), "epochs": 8, "lr0": 1.0, "cycle": 0})


def test_kid_is_zero_for_one_distribution_only():
    a, b, c = np.random.default_rng(0).normal(size=(3, 400, 20))
    assert abs(kid(a, b)) < 0.03 < 0.5 < kid(a, c + 0.5)


def imported(folder):
    import_dataset(Source(folder), folder.with_name("out"))
    dataset = open_dataset(folder.with_name("out"))
    return sorted(name for split in dataset.sources for name in recognised(hand_glyphs(dataset.split(split), 64, 99)))


def test_pictures_in_any_colours_lose_their_frames(tmp_path):
    (tmp_path / "in").mkdir()
    for index, character in enumerate(TEXT[:12]):
        image = Sheet(1.5 + index % 2, 1.5, 60 + 20 * index).write(0.25, 1.1, character).image
        ImageDraw.Draw(image).rectangle((0, 1, image.width - 2, image.height - 1), outline=0, width=2)
        ImageOps.colorize(image, *[("black", "white"), ("white", "#222"), ("red", "wheat")][index % 3]).save(
            tmp_path / f"in/{index}.jpg"
        )
    assert imported(tmp_path / "in") == sorted(TEXT[:12])


@pytest.mark.parametrize("ruled", [False, True])
def test_a_sheet_is_cut_into_characters(tmp_path, ruled):
    sheet = Sheet(12, 11, 80, paper=210)
    for character, (row, place) in zip(TEXT, product(range(5), range(6)), strict=True):
        sheet.write(1.3 + 1.6 * place, 2.2 + 1.6 * row, character, ink=60)
    for step in range(7 * ruled):
        sheet.rule(1 + 1.6 * step, 1, 1 + 1.6 * step, 10.6).rule(1, 1 + 1.6 * step, 10.6, 1 + 1.6 * step)
    sheet.image.rotate(0.4, Image.BICUBIC, fillcolor=210).save(tmp_path / "sheet.png")
    assert imported(tmp_path / "sheet.png") == sorted(TEXT)
