"""The GoogLeNet paper's augmentation: a ripple, together with shift, rotation and scale."""

import math

import torch
from torch import Tensor
from torch.nn.functional import grid_sample

_UNTOUCHED = 0.12  # resampling blurs, and sharp crops have to be known too


def distorted(crops: Tensor, degrees: float, translate: float, scale: float, shear: float, ripple: float) -> Tensor:
    """The limits are in degrees, or in shares of a crop's side."""
    if not (degrees or translate or scale or shear or ripple):
        return crops
    count, size = len(crops), crops.shape[-1]
    touched = torch.rand(count, 1, 1, device=crops.device) > _UNTOUCHED

    def within(limit: float) -> Tensor:
        return (torch.rand(count, 1, 1, device=crops.device) * 2 - 1) * limit * touched

    def wave(along: Tensor) -> Tensor:
        return within(2 * ripple) * torch.sin((4 + within(2)) * along + within(math.pi))

    steps = (torch.arange(size, device=crops.device) * 2 + 1) / size - 1
    x, y = steps[None, None, :], steps[None, :, None]
    turn, lean, zoom, aspect = within(math.radians(degrees)), within(math.radians(shear)), within(scale), within(scale)
    wide, high = 1 + zoom + aspect.clamp(min=0), 1 + zoom - aspect.clamp(max=0)
    from_x = (wide * turn.cos() * x + within(2 * translate) + wave(x) / 2) + (wave(y) - (turn + lean).sin() * y)
    from_y = (high * turn.cos() * y + within(2 * translate) + wave(y) / 2) + (wave(x) + turn.sin() * x)
    return grid_sample(crops, torch.stack([from_x, from_y], 3), padding_mode="border", align_corners=False)
