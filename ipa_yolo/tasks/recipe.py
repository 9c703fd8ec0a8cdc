"""Read recipes, and the overrides of a command line."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ultralytics.cfg import smart_value

from ipa_yolo.config import find_yaml, read_yaml
from ipa_yolo.errors import UsageError
from ipa_yolo.tasks.keys import AUGMENTATIONS, DISTORTIONS, check_keys

_PATH_KEYS = ("model", "data", "pretrained", "resume", "font")
_TEXT_KEYS = ("name", "project", "data", "model")
# Ultralytics' defaults are made for photographs.
_DEFAULTS = {
    **dict.fromkeys(AUGMENTATIONS + DISTORTIONS, 0),
    **{"optimizer": "Muon", "lr0": 0.004, "lrf": 0.005, "momentum": 0.9, "weight_decay": 0.03},
    **{"warmup_epochs": 0.3, "warmup_bias_lr": 0.0, "box": 1.0, "cls": 1.0},
}
_TASK_DEFAULTS: dict[str, dict[str, Any]] = {
    "detect": {"model": "yolo-ipa.yaml", "data": "ipa", "imgsz": 320, "batch": 12},
    "classify": {"model": "model-a.yaml", "data": "digits", "imgsz": None, "batch": 128},
    "generate": {"model": "cycle-net.yaml", "data": "hand", "imgsz": None, "batch": 10, "patience": 0}
    | {"optimizer": "Adam", "lr0": 0.0002, "lrf": 1.0, "momentum": 0.5, "weight_decay": 0.0, "warmup_epochs": 0.0},
}


def default_keys(task: str) -> dict[str, Any]:
    return _DEFAULTS | _TASK_DEFAULTS[task] | {"task": task}


def _typed(key: str, value: Any) -> Any:
    if key in _TEXT_KEYS:
        return value if value is None else str(value)
    return smart_value(value) if isinstance(value, str) else value  # YAML 1.1 too takes 1e-4 for text


def parse_overrides(arguments: Iterable[str]) -> dict[str, Any]:
    overrides = {}
    for argument in arguments:
        key, equals, value = argument.partition("=")
        if not equals and key != "resume":
            raise UsageError(f"'{argument}' is not of the form key=value")
        overrides[key] = _typed(key, value) if equals else True
    return overrides


def load_recipe(name: str | Path, overrides: dict[str, Any] | None = None) -> dict[str, Any]:
    """The recipe's keys under the overrides. Its paths count from its own folder, theirs from the current one."""
    path, overrides = find_yaml(name, "recipes"), overrides or {}
    values = {"task": "detect"} | {key: _typed(key, value) for key, value in read_yaml(path).items()}
    check_keys(values, path, str(values["task"]))
    check_keys(overrides, "command line", str(overrides.get("task", values["task"])))
    for key in _PATH_KEYS:
        if isinstance(values.get(key), str):
            beside = path.parent / Path(values[key].replace("\\", "/")).expanduser()
            # What is not there and has no folder in its name may be packaged.
            if (beside.exists() and beside != path) or beside.parent != path.parent:
                values[key] = str(beside.resolve())
    if values.get("project"):
        values["project"] = str(path.parent / values["project"])
    if "epochs" in overrides:
        values.pop("time", None)  # Ultralytics would let the time win
    return values | overrides
