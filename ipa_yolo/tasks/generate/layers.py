"""The generator and the discriminator. Pictures are ink: 0 is paper and 1 is black."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, grid_sample, interpolate

from ipa_yolo.tasks.network import Residual

_COPY_GAIN = 8.0  # logits between paper and ink
_WARP_CELLS = 4


class InstanceNorm(nn.Module):
    """On a CPU, torch's own kernel takes longer than all the convolutions."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(channels)), nn.Parameter(torch.zeros(channels))

    def forward(self, x: Tensor) -> Tensor:
        pixels = x.permute(0, 2, 3, 1).flatten(1, 2)  # so that the gradients too keep their channels last
        centred = pixels - pixels.mean(1, keepdim=True)
        gain = self.weight * ((centred * centred).mean(1, keepdim=True).float() + 1e-5).rsqrt()
        scaled = centred * gain.to(x.dtype) + self.bias.to(x.dtype)
        return scaled.reshape(-1, x.shape[2], x.shape[3], x.shape[1]).permute(0, 3, 1, 2)


class Generator(nn.Module):
    """An encoder, a transformer of residual blocks, and a decoder."""

    def __init__(self, spec: Any) -> None:
        super().__init__()
        self.warp, self.warm_start, width = spec.warp, spec.warm_start, spec.width

        def activation() -> nn.Module:
            return nn.PReLU() if spec.activation == "prelu" else nn.ReLU()

        def convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> list[nn.Module]:
            return [nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2), InstanceNorm(outputs), activation()]

        def doubling(inputs: int) -> list[nn.Module]:
            layers: list[nn.Module] = [nn.ConvTranspose2d(inputs, inputs // 2, 3, 2, 1, 1)]
            if spec.upsampling == "subpixel":
                layers = [nn.Conv2d(inputs, 2 * inputs, 3, 1, 1), nn.PixelShuffle(2)]
            return [*layers, *[InstanceNorm(inputs // 2)] * spec.decoder_norm, activation()]

        deep, kernel = 4 * width, 7 if spec.imgsz > 64 else 3
        self.encoder = nn.Sequential(
            *convolution(1, width, kernel), *convolution(width, 2 * width, 3, 2), *convolution(2 * width, deep, 3, 2)
        )
        self.transformer = nn.Sequential(
            *(Residual(*convolution(deep, deep), *convolution(deep, deep)[:2]) for _ in range(spec.blocks))
        )
        self.decoder = nn.Sequential(*doubling(deep), *doubling(2 * width), nn.Conv2d(width, 1, kernel, 1, kernel // 2))
        self.flow = nn.Conv2d(deep, 2, 3, 1, 1) if spec.warp else None
        for layer in filter(None, (self.flow, self.decoder[-1] if spec.warm_start else None)):
            for weight in layer.parameters():
                nn.init.zeros_(weight)
        steps = (torch.arange(spec.imgsz) * 2 + 1) / spec.imgsz - 1
        self.register_buffer("places", torch.stack(torch.meshgrid(steps, steps, indexing="xy"))[None], persistent=False)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """The new picture, and the same before its strokes were moved."""
        features = self.transformer(self.encoder(ink))
        logits = self.decoder(features).float()
        drawn = (logits + _COPY_GAIN * (ink - 0.5) if self.warm_start else logits).sigmoid()
        if self.flow is None:
            return drawn, drawn
        # So coarse a field bends and slants a character, and cannot tear it.
        coarse = self.flow(avg_pool2d(features, self.get_buffer("places").shape[-1] // 4 // _WARP_CELLS)).float().tanh()
        flow = (
            2
            * self.warp
            * interpolate(coarse, self.get_buffer("places").shape[2:], mode="bilinear", align_corners=True)
        )
        return grid_sample(drawn, (self.get_buffer("places") + flow).permute(0, 2, 3, 1), align_corners=False), drawn


def discriminator(spec: Any) -> nn.Sequential:
    """CycleGAN's PatchGAN, whose patches are half as wide as the picture."""
    strides, width = [2, 1] if spec.imgsz <= 64 else [2, 2, 1], max(spec.width, 24)
    layers: list[nn.Module] = [nn.Conv2d(1, width, 4, 2, 1), nn.LeakyReLU(0.2)]
    for stride in strides:
        layers += [nn.Conv2d(width, 2 * width, 4, stride, 1), InstanceNorm(2 * width), nn.LeakyReLU(0.2)]
        width *= 2
    return nn.Sequential(*layers, nn.Conv2d(width, 1, 4, 1, 1))
