"""The classification model, built from a model YAML."""

from typing import Annotated, Any, Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from ultralytics.nn.tasks import BaseModel, ClassificationModel

from ipa_yolo.config import Section, among, checked
from ipa_yolo.errors import UsageError
from ipa_yolo.tasks.classify.heads import CosineHead, LinearHead
from ipa_yolo.tasks.classify.layers import ACTIVATIONS, LAYERS, Layers
from ipa_yolo.tasks.network import PluginModel, folded

_HEADS = {"Linear": LinearHead, "Cosine": CosineHead}


class ModelSpec(Section):
    task: Literal["classify"]
    imgsz: Annotated[int, Field(ge=16, le=256)]
    fold: Literal[1, 2, 4, 8] = 1
    activation: Annotated[str, among(ACTIVATIONS)] = "relu"
    batch_norm: bool = True
    init: Literal["xavier", "kaiming"] = "kaiming"
    backbone: list[tuple[Literal[-1], PositiveInt, Annotated[str, among(LAYERS, "layer")], list[int | float]]]
    head: tuple[tuple[Literal[-1], Literal[1], Literal["Linear", "Cosine"], list[PositiveInt]]]


class CropClassificationModel(PluginModel, ClassificationModel):
    task = "classify"
    smoothing = 0.0

    def __init__(self, cfg: dict[str, Any], names: list[str] | None = None, source: object = "model") -> None:
        BaseModel.__init__(self)
        spec = checked(ModelSpec, cfg, source)
        self.yaml, self.names = spec.model_dump(mode="json"), dict(enumerate(names or "0123456789"))
        self.model, self.stride = nn.Sequential(), torch.ones(1)
        layers = Layers(spec.activation, spec.batch_norm)
        try:
            maps = folded(torch.zeros(1, 1, spec.imgsz, spec.imgsz), spec.fold)
            for _, repeats, name, arguments in spec.backbone:
                for _ in range(repeats):
                    self.model.append(LAYERS[name](layers, tuple(maps.shape[1:]), *arguments))  # type: ignore[operator]
                    maps = self.model[-1].eval()(maps).detach()
            self.model.append(_HEADS[spec.head[0][2]](maps.numel(), len(self.names), *spec.head[0][3]))
        except (TypeError, ValueError, RuntimeError) as error:
            raise UsageError(f"{source}: the layers do not fit together ({error})") from error
        for layer in self.train().modules():
            if spec.init == "xavier" and isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.xavier_uniform_(layer.weight)

    @property
    def is_cosine(self) -> bool:
        return isinstance(self.head, CosineHead)

    def predict(self, x: Tensor, *_args: Any, **_kwargs: Any) -> Tensor:
        """Logits, or from a cosine head embeddings. Each crop's paper becomes 0 and its darkest ink 1."""
        paper, ink = x.amax((2, 3), keepdim=True), x.amin((2, 3), keepdim=True)
        return self.model(folded((paper - x) / (paper - ink).clamp(min=0.05), self.yaml["fold"]))

    def answers(self, images: Tensor) -> tuple[Tensor, ...]:
        return self.head.answers(self.predict(images))

    def output_layers(self) -> list[nn.Module]:
        return [] if self.is_cosine else [self.head.classify]

    def init_criterion(self) -> Any:
        return self._criterion

    def _criterion(self, outputs: Tensor, batch: dict[str, Tensor]) -> tuple[Tensor, dict[str, Tensor]]:
        if self.training:
            loss = self.head.loss(outputs, batch["cls"], self.smoothing)
        else:
            loss = nn.functional.cross_entropy(self.head.logits(outputs), batch["cls"])
        return loss, {"loss": loss.detach()}

    def load(self, weights: PluginModel, verbose: bool = True) -> None:
        super().load(weights)
        if self.is_cosine and weights.names != self.names:
            self.head.is_complete.fill_(False)
