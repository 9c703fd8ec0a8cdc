"""The layers that a classifier's YAML can name."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ipa_yolo.tasks.network import Residual

ACTIVATIONS = {"relu": nn.ReLU, "leaky_relu": nn.LeakyReLU, "sigmoid": nn.Sigmoid}


class Flatten(nn.Module):
    """Channels last, as the maps lie in memory: any other order slows every layer before it."""

    def forward(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).flatten(1) if x.dim() == 4 else x


class _Branches(nn.ModuleList):
    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self], 1)


@dataclass(frozen=True)
class Layers:
    """Each method takes the shape of its input (channels first) and then the arguments of a YAML row."""

    activation: str
    batch_norm: bool

    def _activated(self, layer: nn.Module, norm: nn.Module) -> nn.Sequential:
        activation = ACTIVATIONS[self.activation]()
        activation.inplace = True  # type: ignore[assignment]
        return nn.Sequential(layer, *[norm] * self.batch_norm, activation)

    def conv(self, shape: tuple[int, ...], width: int, kernel: int = 3, stride: int = 1, pad: int = -1) -> nn.Module:
        conv = nn.Conv2d(
            shape[0], width, kernel, stride, (kernel - 1) // 2 if pad < 0 else pad, bias=not self.batch_norm
        )
        return self._activated(conv, nn.BatchNorm2d(width))

    def pooled_conv(self, shape: tuple[int, ...], width: int, kernel: int = 3, pad: int = -1) -> nn.Module:
        """Pools straight after the convolution, which leaves a quarter of the work for the rest."""
        conv, *rest = self.conv(shape, width, kernel, 1, pad).children()
        return nn.Sequential(conv, nn.MaxPool2d(2), *rest)

    def residual(self, shape: tuple[int, ...], count: int = 1) -> nn.Module:
        return Residual(*(self.conv(shape, shape[0]) for _ in range(count)))

    def inception(self, shape: tuple[int, ...], single: int, small: int, large: int, pooled: int) -> nn.Module:
        """Inception-v2: the widths of its 1×1, 3×3, double 3×3 and pooling branches."""

        def branch(width: int, kernel: int, *before: nn.Module, inner: int = shape[0]) -> nn.Module:
            return nn.Sequential(*before, nn.Conv2d(inner, width, kernel, 1, kernel // 2, bias=not self.batch_norm))

        narrow, narrower = (-(-width * 3 // 64) * 16 for width in (small, large))
        branches = [
            branch(single, 1),
            branch(small, 3, self.conv(shape, narrow, 1), inner=narrow),
            branch(large, 3, self.conv(shape, narrower, 1), self.conv((narrower,), large), inner=large),
            nn.Sequential(branch(pooled, 1), nn.AvgPool2d(3, 1, 1)),  # the same as pooling first, and cheaper
        ]
        return self._activated(_Branches(branches), nn.BatchNorm2d(single + small + large + pooled))

    def max_pool(self, _shape: tuple[int, ...], size: int = 2) -> nn.Module:
        return nn.MaxPool2d(size)

    def average_pool(self, _shape: tuple[int, ...], size: int = 2) -> nn.Module:
        return nn.AvgPool2d(size)

    def dense(self, shape: tuple[int, ...], width: int) -> nn.Module:
        linear = nn.Linear(torch.Size(shape).numel(), width, bias=not self.batch_norm)
        return nn.Sequential(Flatten(), self._activated(linear, nn.BatchNorm1d(width)))

    def dropout(self, _shape: tuple[int, ...], share: float) -> nn.Module:
        return nn.Dropout(share)


LAYERS = {
    "Conv": Layers.conv,
    "PooledConv": Layers.pooled_conv,
    "Residual": Layers.residual,
    "Inception": Layers.inception,
    "MaxPool": Layers.max_pool,
    "AvgPool": Layers.average_pool,
    "Dense": Layers.dense,
    "Dropout": Layers.dropout,
}
