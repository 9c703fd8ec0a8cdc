"""The detector's loss."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from ipa_yolo.tasks.detect.anchors import assign
from ipa_yolo.tasks.detect.head import AnchorHead

# Offsets in x and y, width, height, baseline, type size.
GEOMETRY_WEIGHTS = (0.35, 0.7, 0.7, 0.7, 0.35, 1.0)
SPACE_WEIGHT = 0.7


class GlyphLoss:
    def __init__(self, head: AnchorHead, box_gain: float, class_gain: float) -> None:
        self.head, self.box_gain, self.class_gain = head, box_gain, class_gain
        self.geometry_weights = head.anchors.new_tensor(GEOMETRY_WEIGHTS)

    def __call__(self, predictions: tuple[Tensor, Tensor], batch: dict[str, Any]) -> tuple[Tensor, dict[str, Tensor]]:
        head, (features, objectness) = self.head, predictions
        images, boxes = batch["places"]
        anchors, stride = np.array(head.anchor_sizes, np.float32), (head.stride_x, head.stride_y)
        assigned = assign(images, boxes, anchors, stride, tuple(objectness.shape))
        slots, owners, claims, boxes = (
            torch.from_numpy(array).to(features.device, non_blocking=True) for array in (*assigned, boxes)
        )
        occupied = torch.zeros(objectness.shape, device=features.device)
        occupied[slots.unbind(1)] = claims

        geometry, logits = head.at(features, slots, objectness.shape)
        target = head.encode(slots, boxes[owners], batch["setting"][owners])
        known, target = ~target.isnan(), target.nan_to_num()
        misfit = smooth_l1_loss(geometry[:, :6], target[:, :6], reduction="none", beta=0.1) * known[:, :6]
        space = binary_cross_entropy_with_logits(geometry[:, 6], target[:, 6], reduction="none") * known[:, 6]
        naming = cross_entropy(logits, batch["cls"][owners, 0].long(), reduction="none")
        sums = {
            "obj_loss": binary_cross_entropy_with_logits(objectness.float(), occupied, reduction="sum"),
            "box_loss": self.box_gain * ((misfit * self.geometry_weights).sum(1) * claims).sum(),
            "cls_loss": self.class_gain * (naming * claims).sum(),
            "space_loss": SPACE_WEIGHT * (space * claims).sum(),
        }
        count = len(objectness) if head.loss_per_image else claims.sum().clamp(min=32)
        losses = {name: total / count for name, total in sums.items()}
        return torch.stack(list(losses.values())), {name: loss.detach() for name, loss in losses.items()}
