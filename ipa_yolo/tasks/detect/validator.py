"""Ultralytics' detection validator, with our data and no cap on the number of glyphs."""

from typing import Any

import torch
from torch import Tensor
from torch.utils.data import DataLoader
from ultralytics.models.yolo.detect import DetectionValidator
from ultralytics.utils import LOGGER
from ultralytics.utils.ops import xyxy2xywh

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.reader.merge import merge_candidates
from ipa_yolo.tasks.detect.tiles import Tiles
from ipa_yolo.tasks.plots import plot_boxes
from ipa_yolo.tasks.validator import PluginValidator


class GlyphValidator(PluginValidator, DetectionValidator):
    def get_dataloader(self, dataset_path: str, batch_size: int) -> DataLoader:
        dataset, classes = open_dataset(self.args.data), list(self.names.values())
        if unknown := [name for name in dataset.classes if name not in classes]:
            LOGGER.warning(f"Leaving out the boxes of classes that the model lacks: {' '.join(unknown)}")
        width = self.args.imgsz
        return Tiles(dataset.split(dataset_path, width), classes, width, train=False).loader(batch_size, 0, -1)

    def init_metrics(self, model: Any) -> None:
        super().init_metrics(model)
        self.head = model.head

    def postprocess(self, preds: tuple[Tensor, Tensor]) -> list[dict[str, Tensor]]:
        rows, classes, probabilities = (output.cpu().numpy() for output in self.head.candidates(*preds))
        names, results = list(self.names.values()), []
        for image in range(len(preds[0])):
            own = rows[:, 0] == image
            glyphs = merge_candidates(rows[own, 1:], classes[own], probabilities[own], names)
            glyphs = glyphs[glyphs.confidence >= self.args.conf]
            found = {"bboxes": glyphs.boxes, "conf": glyphs.confidence, "cls": glyphs.classes[:, 0]}
            results.append({key: torch.from_numpy(value).float().to(self.device) for key, value in found.items()})
        return results

    def plot_val_samples(self, batch: dict[str, Any], ni: int) -> None:
        plot_boxes(batch, self.names, self.save_dir / f"val_batch{ni}_labels.jpg")

    def plot_predictions(self, batch: dict[str, Any], preds: list[dict[str, Tensor]], ni: int) -> None:
        height, width = batch["img"].shape[2:]
        boxes = xyxy2xywh(torch.cat([found["bboxes"] for found in preds]))
        predicted = {
            "bboxes": boxes / boxes.new_tensor([width, height, width, height]),
            "cls": torch.cat([found["cls"] for found in preds]),
            "batch_idx": torch.cat([torch.full_like(found["cls"], i) for i, found in enumerate(preds)]),
        }
        plot_boxes(batch | predicted, self.names, self.save_dir / f"val_batch{ni}_pred.jpg")
