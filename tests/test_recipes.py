import pickle
from pathlib import Path

import pytest
import torch

from ipa_yolo import YOLOIPA
from ipa_yolo.errors import UsageError
from ipa_yolo.tasks.recipe import load_recipe, parse_overrides


@pytest.mark.parametrize(
    ("recipe", "override", "message"),
    [
        ("ipa", "epohcs=3", "'epochs'"),
        ("ipa", "stride_z=4", "'stride_"),
        ("ipa", "stride_x=5", "stride_x"),
        ("ipa", "optimizer=adamw2", "'AdamW'"),
        ("ipa", "epochs=many", "epochs"),
        ("ipa", "fliplr=0.5", "does not apply"),
        ("ipa", "ripple=0.1", "unknown key"),
        ("ipa", "device=cuda:63", "device"),
        ("ipa", "task=clasify", "'classify'"),
        ("model-a", "lr_stp=3", "'lr_step'"),
        ("model-a", "imgsz=4", "imgsz"),
        ("modela", "seed=1", "'model-a'"),
    ],
)
def test_a_wrong_key_or_value_is_named(recipe, override, message):
    with pytest.raises(UsageError, match=message):
        load_recipe(recipe, parse_overrides([override]))


def test_a_wrong_recipe_leaves_no_run_folder(cli, tmp_path):
    assert "nowhere" in cli("train", "ipa", "data=nowhere", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_paths_count_from_the_recipe(tmp_path):
    (tmp_path / "mine.yaml").write_text("data: sets\\book\nlr0: 1e-4\ntime: 2\n")
    keys = load_recipe(tmp_path / "mine.yaml", {"epochs": 3})
    assert keys == {"task": "detect", "data": str(tmp_path / "sets/book"), "lr0": 1e-4, "epochs": 3}


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("save", [torch.save, lambda value, path: path.write_bytes(pickle.dumps(value, 2))])
def test_a_model_file_runs_no_code(tmp_path, save):
    save({"ipa_yolo_format": 1, "yaml": Touch(tmp_path / "ran")}, tmp_path / "model.pt")
    with pytest.raises(UsageError, match="not an ipa-yolo model"):
        YOLOIPA(tmp_path / "model.pt")
    assert not (tmp_path / "ran").exists()


def test_a_model_yaml_names_only_layers(tmp_path):
    text = (Path(__file__).parents[1] / "ipa_yolo/tasks/detect/yolo-ipa.yaml").read_text()
    (tmp_path / "model.yaml").write_text(text.replace("Conv,", "print,", 1))
    with pytest.raises(UsageError, match="unknown layer 'print'"):
        YOLOIPA(tmp_path / "model.yaml")
