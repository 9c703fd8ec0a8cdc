"""The detector's loss."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss
from ultralytics.utils.ops import xywh2xyxy

from ipa_yolo.tasks.detect.anchors import assign
from ipa_yolo.tasks.detect.head import GlyphHead

# Offsets in x and y, width, height, baseline, type size.
GEOMETRY_WEIGHTS = (0.35, 0.7, 0.7, 0.7, 0.35, 1.0)
SPACE_WEIGHT = 0.7


class GlyphLoss:
    def __init__(self, head: GlyphHead, box_gain: float, class_gain: float) -> None:
        self.head, self.box_gain, self.class_gain = head, box_gain, class_gain

    def __call__(self, predictions: tuple[Tensor, Tensor], batch: dict[str, Any]) -> tuple[Tensor, dict[str, Tensor]]:
        head, (features, objectness) = self.head, predictions
        height, width = batch["img"].shape[2:]
        boxes = xywh2xyxy(batch["bboxes"]) * batch["bboxes"].new_tensor([width, height, width, height])
        assigned = assign(
            batch["batch_idx"].long().cpu().numpy(),
            boxes.cpu().numpy(),
            head.anchors.cpu().numpy(),
            (head.stride_x, head.stride_y),
            tuple(objectness.shape),
        )
        slots, owners, claims = (torch.from_numpy(array).to(features.device) for array in assigned)
        occupied = torch.zeros(objectness.shape, device=features.device)
        occupied[slots.unbind(1)] = claims

        geometry, logits = head.at(features, slots)
        target = head.encode(slots, boxes[owners], batch["setting"][owners])
        known, target = ~target.isnan(), target.nan_to_num()
        misfit = smooth_l1_loss(geometry[:, :6], target[:, :6], reduction="none", beta=0.1) * known[:, :6]
        space = binary_cross_entropy_with_logits(geometry[:, 6], target[:, 6], reduction="none") * known[:, 6]
        naming = cross_entropy(logits, batch["cls"][owners, 0].long(), reduction="none")
        sums = {
            "obj_loss": binary_cross_entropy_with_logits(objectness.float(), occupied, reduction="sum"),
            "box_loss": self.box_gain * ((misfit * misfit.new_tensor(GEOMETRY_WEIGHTS)).sum(1) * claims).sum(),
            "cls_loss": self.class_gain * (naming * claims).sum(),
            "space_loss": SPACE_WEIGHT * (space * claims).sum(),
        }
        losses = {name: total / claims.sum().clamp(min=32) for name, total in sums.items()}
        return torch.stack(list(losses.values())), {name: loss.detach() for name, loss in losses.items()}
