import csv
import json
import os
import socket

import numpy as np
import pytest
import yaml
from pages import PROSE, SAMPLE, error_rate, page_of

from ipa_yolo import YOLOIPA, Reader
from ipa_yolo.sample import digest
from ipa_yolo.tasks.model import train_recipe

LETTERS = {
    "render": {
        "wear": 0.3,
        "text": {"dictionary": 1},
        "alphabet": list("abcdefghijklmnopqrstuvwxyz"),
        "train": {"images": 360, "fonts": ["charis", "doulos", "free-serif", "gentium"]},
        "val": {"images": 12, "fonts": ["libertine"]},
    }
}


def results(folder):
    with (folder / "results.csv").open() as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


def interrupt_after_two_epochs(trainer):
    if trainer.epoch == 1:
        raise KeyboardInterrupt


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """About a minute of training with no network, interrupted once and resumed."""
    folder = tmp_path_factory.mktemp("detector")
    (folder / "data.yaml").write_text(yaml.safe_dump(LETTERS))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", lambda host, *_, **__: pytest.fail(f"training looked up {host}"))
        model = YOLOIPA("yolo-ipa.yaml")
        model.add_callback("on_fit_epoch_end", interrupt_after_two_epochs)
        with pytest.raises(KeyboardInterrupt):
            model.train(data=str(folder), epochs=6, batch=6, imgsz=256, anchors=3, project=str(folder), name="letters")
        return train_recipe("ipa", {"resume": True, "project": str(folder), "name": "letters"})


def test_the_model_learns(run, tmp_path):
    rows = results(run)
    assert [row["epoch"] for row in rows] == [1, 2, 3, 4, 5, 6]
    assert rows[-1]["metrics/mAP50(B)"] > 0.8
    page_of(PROSE).save(tmp_path / "page.png")
    assert error_rate("".join(PROSE), Reader(run).read(tmp_path / "page.png").text) < 0.1


def test_the_run_folder_is_the_usual_one(run):
    files = {path.name for path in run.rglob("*")}
    assert {"results.svg", "confusion_matrix.svg", "train_batch0.jpg", "best.pt", "last.pt", "best_int8.onnx"} <= files
    assert len(yaml.safe_load((run / "args.yaml").read_text())["anchors"]) == 3


def test_val_repeats_the_figure_of_training(run, tmp_path):
    metrics = YOLOIPA(run / "weights/last.pt").val(project=str(tmp_path), plots=False)
    assert metrics.box.map50 == pytest.approx(results(run)[-1]["metrics/mAP50(B)"], abs=0.01)


def test_the_exported_model_agrees_with_torch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = YOLOIPA()
    (own,), (exported,) = model.predict(SAMPLE), YOLOIPA(model.export(format="onnx")).predict(SAMPLE)
    assert len(own.boxes) > 100
    own, exported = (rows[rows[:, 0].argsort()] for rows in (own.boxes.data.numpy(), exported.boxes.data.numpy()))
    assert np.allclose(own, exported, atol=0.05)


def test_predict_has_no_cap_and_saves_its_picture(cli, tmp_path):
    page_of(PROSE * 2).save(tmp_path / "page.png")
    output = cli("predict", "ipa", "page.png", "save=True", "save_txt=True", "project=out", "name=p").stdout
    assert len(json.loads(output)["predictions"]) > 550
    assert {"page.jpg", "page.txt"} <= {path.name for path in (tmp_path / "out/p").rglob("*")}


def test_strides_are_recipe_keys_and_stored_datasets_train(cli, tmp_path):
    cli("data", "synth", "--count", 6, "-o", "drawn")
    keys = ["data=drawn", "epochs=1", "stride_x=8", "stride_y=16", "anchors=[[9,9],[20,20]]", "plots=False"]
    folder = cli("train", "ipa", *keys).stdout.strip()
    assert folder == str(tmp_path / "runs/detect/ipa")
    head = YOLOIPA(folder).model.head
    assert (head.stride_x, head.stride_y, head.anchors.tolist()) == (8, 16, [[9, 9], [20, 20]])


def note_process(trainer):
    tiles, indices = trainer.train_loader.dataset, list(trainer.train_loader.sampler)
    weights = sum(weight.sum().item() for weight in trainer.model.parameters())
    facts = {"tiles": [digest(tiles[index].image) for index in indices], "weights": weights}
    (trainer.save_dir.parent / f"rank{os.environ['RANK']}.json").write_text(json.dumps(facts))


def test_two_processes_share_weights_and_draw_different_data(tmp_path):
    (tmp_path / "data.yaml").write_text(yaml.safe_dump(LETTERS))
    model = YOLOIPA("yolo-ipa.yaml")
    model.add_callback("on_train_epoch_end", note_process)
    keys = {"epochs": 2, "fraction": 24, "batch": 4, "imgsz": 192, "stride_x": 8, "anchors": 2, "plots": False}
    model.train(data=str(tmp_path), device="cpu,cpu", project=str(tmp_path), name="run", **keys)
    first, second = (json.loads((tmp_path / f"rank{rank}.json").read_text()) for rank in (0, 1))
    assert len({*first["tiles"], *second["tiles"]}) == 24
    assert first["weights"] == second["weights"]
    assert (model.model.head.stride_x, len(model.model.head.anchors)) == (8, 2)
    before, after = (row["train/obj_loss"] for row in results(tmp_path / "run"))
    assert after < before
