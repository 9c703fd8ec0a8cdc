"""The keys of a recipe or a command line: Ultralytics' and each task's own, checked before any work starts."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, NonNegativeFloat, PositiveFloat, PositiveInt
from ultralytics.cfg import check_cfg
from ultralytics.utils import DEFAULT_CFG_DICT
from ultralytics.utils.torch_utils import select_device

from ipa_yolo.config import among, checked
from ipa_yolo.errors import UsageError, nearest
from ipa_yolo.synth.spec import known_font

Stride = Literal[2, 4, 8, 16, 32]
Anchors = Annotated[list[tuple[PositiveFloat, PositiveFloat]], Field(min_length=1, max_length=16)]
Share = Annotated[float, Field(ge=0, le=1)]
OPTIMIZERS = ("Muon", "AdamW", "Adam", "Adamax", "NAdam", "RAdam", "RMSprop", "SGD", "MuSGD", "auto")
DISTORTIONS = ("degrees", "translate", "scale", "shear")  # a classifier's crops take these
# Mirrored or pasted text is other text (b and d, e and ɘ), so these stay off; the renderer has its own wear.
AUGMENTATIONS = (
    *("hsv_h", "hsv_s", "hsv_v", "perspective", "flipud", "fliplr", "bgr", "mosaic", "close_mosaic"),
    *("mixup", "cutmix", "copy_paste", "erasing", "multi_scale"),
)
_UNSUPPORTED = (
    "single_cls",
    "cls_pw",
    "distill_model",
    "cfg",
    "save_json",
    "save_crop",
    "augment",
    "embed",
    "visualize",
    "tile",
)


class DetectKeys(BaseModel):
    stride_x: Stride | None = None
    stride_y: Stride | None = None
    anchors: Annotated[int, Field(ge=1, le=16)] | Anchors | None = None
    bias_lr0: PositiveFloat | None = None


class ClassifyKeys(BaseModel):
    batch_norm: bool | None = None
    ripple: Share = 0
    smoothing: Share = 0
    ema: bool = True
    lr_step: PositiveInt | None = None
    lr_gamma: Share = 0.1
    sgd_after: Share = 1
    sgd_lr: PositiveFloat = 0.001


class GenerateKeys(BaseModel):
    characters: PositiveInt = 3000
    cycle: NonNegativeFloat = 10
    tv: NonNegativeFloat = 0
    structure: NonNegativeFloat = 0
    # These replace those of the model YAML.
    font: Annotated[str, AfterValidator(known_font)] | None = None
    width: PositiveInt | None = None
    blocks: PositiveInt | None = None
    upsampling: Annotated[str, among(("subpixel", "transposed"))] | None = None
    activation: Annotated[str, among(("prelu", "relu"))] | None = None
    decoder_norm: bool | None = None
    warp: Share | None = None
    warm_start: bool | None = None


OWN_KEYS: dict[str, type[BaseModel]] = {"detect": DetectKeys, "classify": ClassifyKeys, "generate": GenerateKeys}
_IMAGE_SIZES = {"detect": range(128, 4097), "classify": range(16, 257), "generate": range(32, 257)}


class _Ranges(BaseModel):
    """The limits that Ultralytics does not check."""

    optimizer: Annotated[str, among(OPTIMIZERS)] = "auto"
    imgsz: PositiveInt | None = None
    batch: PositiveInt = 1
    epochs: PositiveInt = 1
    time: PositiveFloat | None = None
    lr0: PositiveFloat = 1
    warmup_epochs: NonNegativeFloat = 0
    box: NonNegativeFloat = 0
    cls: NonNegativeFloat = 0
    scale: Annotated[float, Field(ge=0, lt=1)] = 0
    split: Literal["train", "val", "test"] = "val"


def cpu_processes(device: object) -> int:
    """device=cpu,cpu trains in two processes, as device=0,1 does on two GPUs. 0 for any other device."""
    names = [str(name).strip() for name in (device if isinstance(device, list | tuple) else str(device).split(","))]
    return len(names) if len(names) > 1 and set(names) == {"cpu"} else 0


def check_keys(values: dict[str, Any], source: object, task: str, mode: str = "train") -> None:
    if task not in OWN_KEYS:
        raise UsageError(f"{source}: unknown task '{task}'", nearest(task, OWN_KEYS))
    own = OWN_KEYS[task].model_fields if mode == "train" else {}
    known = [*DEFAULT_CFG_DICT, *own, "save_dir"]
    refused = [*AUGMENTATIONS, *_UNSUPPORTED, *(DISTORTIONS if task == "detect" else ())]
    refused += ["classes"] * (mode != "predict") + ["quantize"] * (mode != "export")
    for key, value in values.items():
        if key not in known:
            raise UsageError(f"{source}: unknown key '{key}'", nearest(key, known))
        if key in refused and value:
            raise UsageError(f"{source}: '{key}' does not apply to this task", "Leave it out.")
    checked(OWN_KEYS[task], values, source)
    size, sizes = checked(_Ranges, values, source).imgsz, _IMAGE_SIZES[task]
    if size and size not in sizes:
        raise UsageError(f"{source}: imgsz: must be from {sizes[0]} to {sizes[-1]}, not {size}")
    try:
        check_cfg({key: value for key, value in values.items() if key not in own})
        if values.get("device") not in (None, "", "cpu") and not cpu_processes(values["device"]):
            select_device(values["device"], verbose=False)
    except (TypeError, ValueError, RuntimeError) as error:
        raise UsageError(f"{source}: {' '.join(str(error).split())}") from error
