"""The Ultralytics `Model` for all tasks. What the stock one does through pickles or downloads is replaced."""

import re
from pathlib import Path
from typing import Any

from ultralytics.engine.model import Model
from ultralytics.utils import DEFAULT_CFG_DICT, SETTINGS

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.errors import UsageError
from ipa_yolo.reader.network import SHIPPED, OnnxNetwork, find_weights, onnx_path
from ipa_yolo.tasks.checkpoint import build_model, load_checkpoint, save_checkpoint
from ipa_yolo.tasks.classify.export import export_classifier
from ipa_yolo.tasks.classify.predictor import CropPredictor
from ipa_yolo.tasks.classify.trainer import CropTrainer
from ipa_yolo.tasks.classify.validator import CropValidator
from ipa_yolo.tasks.detect.export import export_detector
from ipa_yolo.tasks.detect.predictor import GlyphPredictor
from ipa_yolo.tasks.detect.trainer import GlyphTrainer
from ipa_yolo.tasks.detect.validator import GlyphValidator
from ipa_yolo.tasks.generate.export import export_generator
from ipa_yolo.tasks.generate.predictor import HandPredictor
from ipa_yolo.tasks.generate.trainer import HandTrainer
from ipa_yolo.tasks.generate.validator import HandValidator
from ipa_yolo.tasks.keys import check_keys
from ipa_yolo.tasks.network import PluginModel, read_model_yaml
from ipa_yolo.tasks.recipe import default_keys, load_recipe

_TASKS: dict[str, dict[str, Any]] = {
    "detect": {
        "trainer": GlyphTrainer,
        "validator": GlyphValidator,
        "predictor": GlyphPredictor,
        "exporter": export_detector,
    },
    "classify": {
        "trainer": CropTrainer,
        "validator": CropValidator,
        "predictor": CropPredictor,
        "exporter": export_classifier,
    },
    "generate": {
        "trainer": HandTrainer,
        "validator": HandValidator,
        "predictor": HandPredictor,
        "exporter": export_generator,
    },
}


def _project(keys: dict[str, Any], task: str) -> Path:
    """Ultralytics would put a relative project below its own folder of runs."""
    return Path(keys.get("project") or Path(SETTINGS["runs_dir"], task)).expanduser().resolve()


class YOLOIPA(Model):
    """Made from a model YAML, a run folder, a weights file, or the name of shipped weights: ipa or hanzi."""

    model: Any
    ckpt: dict[str, Any]
    overrides: dict[str, Any]

    def __init__(self, model: str | Path = "ipa", task: str | None = None, verbose: bool = False) -> None:
        if self.is_triton_model(str(model)):
            raise UsageError(f"{model}: models are opened from files only")
        super().__init__(model, task, verbose)
        if task not in (None, self.task):
            raise UsageError(f"{model}: a model for the task '{self.task}', not '{task}'")

    @property
    def task_map(self) -> dict[str, dict[str, Any]]:
        return _TASKS

    @property
    def names(self) -> dict[int, str]:
        names = self.model.names
        return names if isinstance(names, dict) else dict(enumerate(names))

    def _adopt(self, model: Any, name: str, checkpoint: dict[str, Any]) -> None:
        self._modules.pop("model", None)  # torch lets only a module replace a module
        self.model, self.ckpt, self.predictor = model, checkpoint, None
        self.task, self.model_name, self.ckpt_path = model.task, name, name if checkpoint else None
        self.overrides = self._reset_ckpt_args(checkpoint.get("train_args", {})) | {"model": name, "task": model.task}
        model.args = DEFAULT_CFG_DICT | self.overrides

    def _new(self, cfg: str, task: str | None = None, verbose: bool = False) -> None:
        self._adopt(build_model(read_model_yaml(cfg), source=cfg), cfg, {})

    def _load(self, weights: str, task: str | None = None) -> None:
        path = find_weights(weights).resolve()
        model, checkpoint = (OnnxNetwork(path), {}) if path.suffix == ".onnx" else load_checkpoint(path)
        self._adopt(model, str(path), checkpoint)

    def _check_is_pytorch_model(self) -> None:
        if not isinstance(self.model, PluginModel):
            raise UsageError(f"{self.model_name}: an ONNX model can only predict", "Name the .pt file.")

    def _checked(self, keys: dict[str, Any], mode: str) -> dict[str, Any]:
        check_keys(keys, mode, self.task, mode)
        return keys | {"project": str(_project(keys, self.task))}

    def _val_data(self) -> str:
        return self.overrides.get("data") or default_keys(self.task)["data"]

    def load(self, weights: Any = "ipa") -> YOLOIPA:
        self._check_is_pytorch_model()
        self.model.load(weights if isinstance(weights, PluginModel) else load_checkpoint(find_weights(weights))[0])
        self.ckpt, self.predictor = {"train_args": {}}, None
        return self

    def save(self, filename: str | Path = "saved_model.pt") -> None:
        self._check_is_pytorch_model()
        save_checkpoint(Path(filename), self.model, self.overrides)

    def train(self, trainer: Any = None, **keys: Any) -> Any:
        self._check_is_pytorch_model()
        keys = self._checked(keys, "train")
        if keys.get("resume") is True and not self.ckpt_path:
            raise UsageError("There is no run to resume", "Open its weights/last.pt.")
        inherited = {"model": self.overrides["model"]} if keys.get("resume") else self.overrides
        self.trainer = (trainer or self._smart_load("trainer"))(overrides=inherited | keys, _callbacks=self.callbacks)
        if self.ckpt and not keys.get("resume"):
            self.trainer.model = self.trainer.get_model(self.model.yaml, self.model)
        self.trainer.train()
        self._load(str(self.trainer.save_dir))
        self.metrics = getattr(self.trainer.validator, "metrics", None)
        return self.metrics

    def val(self, validator: Any = None, **keys: Any) -> Any:
        self._check_is_pytorch_model()
        size = self.model.yaml.get("imgsz") or default_keys(self.task)["imgsz"]
        self.overrides.setdefault("imgsz", size)
        return super().val(validator, **{"verbose": False} | self._checked(keys, "val"))

    def predict(self, source: Any = None, stream: bool = False, predictor: Any = None, **keys: Any) -> Any:
        if source is None:
            raise UsageError("There is no source to predict on")
        keys = self._checked(keys, "predict")
        # The stock method takes any program whose name ends in "yolo" for Ultralytics' own, and returns nothing.
        overrides = self.overrides | {"conf": 0.0, "save": False, "mode": "predict"} | keys
        self.predictor = (predictor or self._smart_load("predictor"))(overrides=overrides, _callbacks=self.callbacks)
        self.predictor.setup_model(self.model, verbose=False)
        return self.predictor(source, stream=stream)

    def export(self, **keys: Any) -> str:
        """Write ONNX beside the weights: fp32, or with quantize=8 int8, calibrated on `data`."""
        self._check_is_pytorch_model()
        self._checked(keys, "export")
        if keys.get("format", "onnx") != "onnx":
            raise UsageError(f"Cannot export to '{keys['format']}'", "The only format is onnx.")
        if keys.get("quantize") not in (None, 8, 32):
            raise UsageError(f"quantize: must be 8 or 32, not {keys['quantize']}")
        int8, weights = keys.get("quantize") == 8, Path(self.model_name)
        if not self.ckpt_path or weights in [path.resolve() for path in SHIPPED.values()]:
            weights = Path(weights.name)  # the package is no place for a user's files
        calibration = open_dataset(keys.get("data") or self._val_data()) if int8 else None
        return str(self._smart_load("exporter")(self.model, onnx_path(weights, int8), calibration))


def _run_to_resume(keys: dict[str, Any]) -> Path:
    """The checkpoint that `resume` names, or else the newest one among the runs of the recipe."""
    if keys["resume"] is not True:
        path = Path(keys["resume"])
        return path / "weights" / "last.pt" if path.is_dir() else path
    if str(keys.get("model")).endswith("last.pt"):
        return Path(keys["model"])
    project, name = _project(keys, keys["task"]), keys.get("name") or "train"
    numbered = re.compile(re.escape(name) + "(-[0-9]+)?")
    runs = [path for path in project.glob("*/weights/last.pt") if numbered.fullmatch(path.parts[-3])]
    if not runs:
        raise UsageError(f"{project / name}: no run to resume", "Name one with resume=PATH.")
    return max(runs, key=lambda path: path.stat().st_mtime)


def train_recipe(recipe: str | Path, overrides: dict[str, Any]) -> Path:
    """Returns the run folder."""
    keys = load_recipe(recipe, overrides)
    if keys.get("resume"):
        # The run goes on with its own settings, not the recipe's.
        start, keys = _run_to_resume(keys), overrides | {"resume": True, "task": keys["task"]}
    else:
        start = keys.get("model") or default_keys(keys["task"])["model"]
    keys.pop("model", None)
    model = YOLOIPA(start, keys.pop("task"))
    model.train(**keys)
    return model.trainer.save_dir
