"""Ultralytics' detection validator, with our data and no cap on the number of glyphs."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import DataLoader
from ultralytics.models.yolo.detect import DetectionValidator
from ultralytics.utils import LOGGER, TQDM
from ultralytics.utils.ops import xyxy2xywh
from ultralytics.utils.torch_utils import select_device

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.reader.merge import merge_candidates
from ipa_yolo.tasks.detect.plots import plot_batch
from ipa_yolo.tasks.detect.tiles import Tiles


class GlyphValidator(DetectionValidator):
    dataloader: DataLoader

    def __call__(self, trainer: Any = None, model: Any = None) -> dict[str, float]:
        if trainer is not None:
            return super().__call__(trainer)
        # The stock path would hand data.yaml to a loader that fetches fonts and runs its `download` script.
        self.training, self.data = False, {}
        self.device = select_device(self.args.device, verbose=False)
        model = deepcopy(model).to(self.device).eval()
        self.names = model.names
        self.dataloader = self.dataloader or self.get_dataloader(self.args.split, self.args.batch)
        self.run_callbacks("on_val_start")
        self.init_metrics(model)
        with torch.inference_mode():
            for index, batch in enumerate(TQDM(self.dataloader, desc=self.get_desc())):
                batch = self.preprocess(batch)
                predictions = self.postprocess(model(batch["img"]))
                self.update_metrics(predictions, batch)
                if self.args.plots and index < 3:
                    self.plot_val_samples(batch, index)
                    self.plot_predictions(batch, predictions, index)
        stats = self.get_stats()
        self.finalize_metrics()
        self.print_results()
        self.run_callbacks("on_val_end")
        return stats

    def get_dataloader(self, dataset_path: str, batch_size: int) -> DataLoader:
        dataset, classes = open_dataset(self.args.data), list(self.names.values())
        if unknown := [name for name in dataset.classes if name not in classes]:
            LOGGER.warning(f"Leaving out the boxes of classes that the model lacks: {' '.join(unknown)}")
        width = self.args.imgsz
        return Tiles(dataset.split(dataset_path, width), classes, width, False, 0, 1).loader(batch_size, 0, -1)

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
        plot_batch(batch, self.names, self.save_dir / f"val_batch{ni}_labels.jpg")

    def plot_predictions(self, batch: dict[str, Any], preds: list[dict[str, Tensor]], ni: int) -> None:
        height, width = batch["img"].shape[2:]
        boxes = xyxy2xywh(torch.cat([found["bboxes"] for found in preds]))
        predicted = {
            "bboxes": boxes / boxes.new_tensor([width, height, width, height]),
            "cls": torch.cat([found["cls"] for found in preds]),
            "batch_idx": torch.cat([torch.full_like(found["cls"], i) for i, found in enumerate(preds)]),
        }
        plot_batch(batch | predicted, self.names, self.save_dir / f"val_batch{ni}_pred.jpg")
