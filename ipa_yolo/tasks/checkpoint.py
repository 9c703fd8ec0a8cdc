"""Model files of tensors and plain data, which load without running any code."""

import json
from pathlib import Path
from typing import Any

import torch

from ipa_yolo.errors import UsageError, check_version
from ipa_yolo.files import replacing
from ipa_yolo.tasks.classify.network import CropClassificationModel
from ipa_yolo.tasks.detect.network import GlyphDetectionModel
from ipa_yolo.tasks.generate.network import HandModel
from ipa_yolo.tasks.network import PluginModel

FORMAT_VERSION = 1


def build_model(cfg: dict[str, Any], names: list[str] | None = None, source: object = "model") -> PluginModel:
    builders: dict[str, Any] = {"classify": CropClassificationModel, "generate": HandModel}
    return builders.get(str(cfg.get("task")), GlyphDetectionModel)(cfg, names, source=source)


def save_checkpoint(path: Path, model: PluginModel, train_args: dict[str, Any], **progress: Any) -> None:
    """`progress` is what a run needs in order to resume."""
    contents = {
        "ipa_yolo_format": FORMAT_VERSION,
        "task": model.task,
        "yaml": model.yaml,
        "names": list(model.names.values()),
        "weights": {key: value.cpu().contiguous() for key, value in model.state_dict().items()},
        "train_args": json.loads(json.dumps(train_args, default=str)),
    }
    with replacing(path) as partial, partial.open("wb") as file:
        torch.save(contents | progress, file)


def load_checkpoint(path: str | Path) -> tuple[PluginModel, dict[str, Any]]:
    try:
        contents = torch.load(path, map_location="cpu", weights_only=True)
        version = int(contents["ipa_yolo_format"])
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror or error}") from error
    except Exception as error:  # the unpickler raises whatever the damage leads it to
        raise UsageError(f"{path}: not an ipa-yolo model, which holds only tensors and plain data") from error
    check_version(path, version, FORMAT_VERSION)
    try:
        model = build_model(contents["yaml"], contents["names"], path)
        model.load_state_dict(contents["weights"])
    except (KeyError, TypeError, AttributeError, RuntimeError) as error:
        raise UsageError(f"{path}: its weights do not fit its layers") from error
    return model.eval(), contents
