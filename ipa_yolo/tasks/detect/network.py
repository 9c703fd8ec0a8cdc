"""The detection model, built from a model YAML."""

from copy import deepcopy
from functools import partial
from typing import Annotated, Any, Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from ultralytics.nn.modules import Conv
from ultralytics.nn.tasks import BaseModel, DetectionModel, parse_model

from ipa_yolo import alphabet
from ipa_yolo.config import Section, among, checked
from ipa_yolo.errors import UsageError
from ipa_yolo.tasks.detect.head import HEADS
from ipa_yolo.tasks.detect.loss import GlyphLoss
from ipa_yolo.tasks.keys import Anchors, Stride
from ipa_yolo.tasks.network import PluginModel, folded

# Ultralytics calls whatever a YAML names, and a model file carries its YAML: so only these may be named.
LAYERS = (
    *("Conv", "DWConv", "Focus", "Bottleneck", "C2f", "C3", "C3k2", "C2PSA", "SPPF", "Concat"),
    *("nn.MaxPool2d", "nn.Upsample"),
)
# int8 kernels fuse ReLU, but not Ultralytics' SiLU.
_ACTIVATIONS: dict[str, Any] = {
    "relu": partial(nn.ReLU, True),
    "leaky_relu": partial(nn.LeakyReLU, 0.1, True),
    "silu": nn.SiLU,
}


class ModelSpec(Section):
    task: Literal["detect"] = "detect"
    channels: Literal[1] = 1
    fold: Literal[1, 2, 4, 8] = 1
    activation: Annotated[str, among(_ACTIVATIONS)] = "relu"
    backbone: list[tuple[int | list[int], PositiveInt, Annotated[str, among(LAYERS, "layer")], list[Any]]]
    head: tuple[tuple[list[int], Literal[1], Annotated[str, among(HEADS, "head")], list[PositiveInt]]]
    stride_x: Stride
    stride_y: Stride
    anchors: Anchors


class GlyphDetectionModel(PluginModel, DetectionModel):
    task = "detect"

    def __init__(
        self, cfg: dict[str, Any], names: list[str] | None = None, verbose: bool = False, source: object = "model"
    ) -> None:
        BaseModel.__init__(self)
        self.yaml = checked(ModelSpec, cfg, source).model_dump(mode="json")
        self.names = dict(enumerate(names or alphabet.SYMBOLS))
        sources, _, kind, sizes = self.yaml["head"][0]
        stride, layers = (self.yaml["stride_x"], self.yaml["stride_y"]), deepcopy(self.yaml["backbone"])
        try:
            self.model, saved = parse_model({"backbone": layers, "head": []}, self.yaml["fold"] ** 2, verbose)
            self.save = sorted({*saved, *sources})
            for layer in self.model.modules():
                if isinstance(layer, Conv) and isinstance(layer.act, nn.SiLU):
                    layer.act = _ACTIVATIONS[self.yaml["activation"]]()
            head: Any = HEADS[kind](self._feature_shapes(sources), stride, self.yaml["anchors"], len(self.names), sizes)
        except (TypeError, ValueError, IndexError, RuntimeError) as error:
            raise UsageError(f"{source}: the layers do not fit together ({error})") from error
        head.i, head.f, head.type = len(self.model), sources, kind
        head.np = sum(parameter.numel() for parameter in head.parameters())
        self.model.append(head)
        self.stride = torch.tensor(stride, dtype=torch.float32)

    @torch.no_grad()
    def _feature_shapes(self, sources: list[int]) -> list[tuple[int, int]]:
        size, maps = 64, []
        hooks = [self.model[i].register_forward_hook(lambda *call: maps.append(call[2])) for i in sources]
        self.eval().predict(torch.zeros(1, 1, size, size))
        self.train()
        for hook in hooks:
            hook.remove()
        return [(found.shape[1], size // found.shape[2]) for found in maps]

    def predict(self, x: Tensor, *_args: Any, **_kwargs: Any) -> tuple[Tensor, Tensor]:
        # Ink is positive, so that the zero padding of a convolution looks like paper.
        return self._predict_once(folded(1 - x, self.yaml["fold"]))

    def answers(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.head.candidates(*self(images))

    def output_layers(self) -> list[nn.Module]:
        return self.head.output_layers()

    def init_criterion(self) -> GlyphLoss:
        return GlyphLoss(self.head, self.args.box, self.args.cls)
