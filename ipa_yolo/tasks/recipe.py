"""Recipes: Ultralytics' training keys and those of the head, checked before any work starts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator
from ultralytics.cfg import check_cfg, smart_value
from ultralytics.utils import DEFAULT_CFG_DICT

from ipa_yolo.config import checked, find_yaml, one_of, read_yaml
from ipa_yolo.errors import UsageError, nearest
from ipa_yolo.tasks.detect.network import Anchors, Stride

HEAD_KEYS = ("stride_x", "stride_y", "anchors")
OPTIMIZERS = ("Muon", "AdamW", "Adam", "Adamax", "NAdam", "RAdam", "RMSprop", "SGD", "MuSGD", "auto")
# Mirrored or pasted text is other text (b and d, e and ɘ), so these stay off; the renderer has its own wear.
AUGMENTATIONS = (
    *("hsv_h", "hsv_s", "hsv_v", "degrees", "translate", "scale", "shear", "perspective", "flipud", "fliplr"),
    *("bgr", "mosaic", "close_mosaic", "mixup", "cutmix", "copy_paste", "erasing", "multi_scale"),
)
UNSUPPORTED = ("single_cls", "classes", "cls_pw", "distill_model", "cfg", "save_json")
_PATH_KEYS = ("model", "data", "pretrained", "resume")


class _Ranges(BaseModel):
    """The limits that Ultralytics does not check."""

    task: str = "detect"
    optimizer: str = "auto"
    stride_x: Stride = 4
    stride_y: Stride = 8
    anchors: Annotated[int, Field(ge=1, le=16)] | Anchors = 1
    imgsz: Annotated[int, Field(ge=128, le=4096)] = 320
    batch: PositiveInt = 1
    epochs: PositiveInt = 1
    time: PositiveFloat | None = None
    lr0: PositiveFloat = 1
    warmup_epochs: NonNegativeFloat = 0
    box: NonNegativeFloat = 0
    cls: NonNegativeFloat = 0
    split: Literal["train", "val", "test"] = "val"

    @field_validator("task")
    @classmethod
    def _known_task(cls, task: str) -> str:
        return one_of(task, ("detect",))

    @field_validator("optimizer")
    @classmethod
    def _known_optimizer(cls, optimizer: str) -> str:
        return one_of(optimizer, OPTIMIZERS)


def check_keys(values: dict[str, Any], source: object) -> None:
    known = [*DEFAULT_CFG_DICT, *HEAD_KEYS, "save_dir"]
    for key, value in values.items():
        if key not in known:
            raise UsageError(f"{source}: unknown key '{key}'", nearest(key, known))
        if key in AUGMENTATIONS + UNSUPPORTED and value:
            raise UsageError(f"{source}: '{key}' does not apply to text", "Leave it out.")
    checked(_Ranges, values, source)
    try:
        check_cfg({key: value for key, value in values.items() if key not in HEAD_KEYS})
    except (TypeError, ValueError) as error:
        raise UsageError(f"{source}: {error}") from error


def parse_overrides(arguments: Iterable[str]) -> dict[str, Any]:
    overrides = {}
    for argument in arguments:
        key, equals, value = argument.partition("=")
        if not equals and key != "resume":
            raise UsageError(f"'{argument}' is not of the form key=value")
        overrides[key] = value if key in ("name", "project") else smart_value(value) if equals else True
    check_keys(overrides, "command line")
    return overrides


def load_recipe(name: str | Path, overrides: dict[str, Any] | None = None) -> dict[str, Any]:
    """The recipe's keys under the overrides. Its paths count from its own folder, theirs from the current one."""
    path, overrides = find_yaml(name, "recipes"), overrides or {}
    # YAML 1.1 takes 1e-4 for text.
    values = {
        key: smart_value(value) if isinstance(value, str) and key not in ("name", "project") else value
        for key, value in read_yaml(path).items()
    }
    check_keys(values, path)
    for key in _PATH_KEYS:
        if isinstance(values.get(key), str):
            beside = path.parent / Path(values[key].replace("\\", "/")).expanduser()
            # What is not there and has no folder in its name may be packaged.
            if beside.exists() or beside.parent != path.parent:
                values[key] = str(beside.resolve())
    if values.get("project"):
        values["project"] = str(path.parent / str(values["project"]))
    if "epochs" in overrides:
        values.pop("time", None)  # Ultralytics would let the time win
    return values | overrides
