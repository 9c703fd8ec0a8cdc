"""The CycleGAN, built from a model YAML, and its losses."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, l1_loss
from ultralytics.nn.tasks import BaseModel

from ipa_yolo.config import Section, checked
from ipa_yolo.tasks.generate.layers import Generator, discriminator
from ipa_yolo.tasks.keys import GenerateKeys
from ipa_yolo.tasks.network import PluginModel
from ipa_yolo.tasks.processor import half_precision


class ModelSpec(Section):
    task: Literal["generate"]
    imgsz: Annotated[int, Field(ge=32, le=256, multiple_of=16)]
    font: str
    width: Annotated[int, Field(ge=2, le=128)]
    blocks: Annotated[int, Field(ge=1, le=16)]
    upsampling: Literal["subpixel", "transposed"]
    activation: Literal["prelu", "relu"]
    decoder_norm: bool
    warp: Annotated[float, Field(ge=0, le=0.25)]
    warm_start: bool


def _total_variation(ink: Tensor) -> Tensor:
    return (ink.diff(dim=2).abs().sum() + ink.diff(dim=3).abs().sum()) / len(ink)


def _blurred(ink: Tensor) -> Tensor:
    """Where the strokes are, whatever their weight."""
    coarse = avg_pool2d(ink, ink.shape[-1] // 8, ink.shape[-1] // 32)
    return coarse / (4 * coarse.mean((2, 3), keepdim=True) + 1e-3)


class HandModel(PluginModel):
    task = "generate"
    criterion = None  # Ultralytics looks for one
    gains = GenerateKeys()
    distort: Callable[[Tensor], Tensor] = staticmethod(lambda ink: ink)

    def __init__(self, cfg: dict[str, Any], names: list[str] | None = None, source: object = "model") -> None:
        BaseModel.__init__(self)
        spec = checked(ModelSpec, cfg, source)
        self.yaml, self.names, self.stride = spec.model_dump(mode="json"), {0: "hand"}, torch.ones(1)
        self.to_hand, self.to_font = Generator(spec), Generator(spec)
        self.hand_judge, self.font_judge = discriminator(spec), discriminator(spec)

    @property
    def model(self) -> nn.Sequential:
        """Ultralytics looks at the last of these layers."""
        return self.to_hand.decoder

    def predict(self, x: Tensor, *_args: Any, **_kwargs: Any) -> Tensor:
        """From pictures of the font to pictures of the hand, both from 0 for black to 1."""
        return 1 - self.to_hand(1 - x)[0]

    def answers(self, images: Tensor) -> tuple[Tensor, ...]:
        return (self.predict(images),)

    def output_layers(self) -> list[nn.Module]:
        return [self.to_hand.decoder[-1], self.to_font.decoder[-1], self.hand_judge[-1], self.font_judge[-1]]

    def _losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """One backward pass serves all four networks: each loss reaches only the weights that it is for."""
        font, hand, gains = 1 - batch["img"], 1 - batch["hand"], self.gains
        losses = dict.fromkeys(("gan_loss", "cycle_loss", "shape_loss", "judge_loss"), font.new_zeros(()))
        for source, real, there, back, judge in (
            (font, hand, self.to_hand, self.to_font, self.hand_judge),
            (hand, font, self.to_font, self.to_hand, self.font_judge),
        ):
            made, unmoved = there(source)
            shown = self.distort(made)
            verdict = judge.requires_grad_(False)(shown).float()
            on_real, on_made = (
                judge.requires_grad_(True)(torch.cat([self.distort(real), shown.detach()])).float().chunk(2)
            )
            own = (
                (verdict - 1).square().mean(),
                gains.cycle * 2 * l1_loss(back(made)[0], source),  # CycleGAN's pictures span twice our range
                gains.structure * l1_loss(_blurred(unmoved), _blurred(source)) + gains.tv * 2 * _total_variation(made),
                ((on_real - 1).square().mean() + on_made.square().mean()) / 2,
            )
            losses = {name: total + part for (name, total), part in zip(losses.items(), own, strict=True)}
        return losses

    def loss(self, batch: dict[str, Any], preds: Any = None) -> tuple[Tensor, dict[str, Tensor]]:
        with half_precision(batch["img"].device, self.wants_half):
            losses = self._losses(batch)
        return torch.stack(list(losses.values())), {name: loss.detach() for name, loss in losses.items()}
