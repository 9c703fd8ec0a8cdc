"""Ultralytics' detection trainer, with our tiles and head."""

import math
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
from torch.optim import Optimizer
from torch.utils.data import DataLoader
from ultralytics.models.yolo.detect import DetectionTrainer
from ultralytics.utils import LOGGER, RANK

from ipa_yolo.errors import UsageError
from ipa_yolo.reader.network import onnx_path
from ipa_yolo.tasks.detect.anchors import kmeans_anchors
from ipa_yolo.tasks.detect.export import export_detector
from ipa_yolo.tasks.detect.network import GlyphDetectionModel
from ipa_yolo.tasks.detect.tiles import Tiles
from ipa_yolo.tasks.detect.validator import GlyphValidator
from ipa_yolo.tasks.keys import DetectKeys
from ipa_yolo.tasks.network import PluginModel
from ipa_yolo.tasks.plots import plot_boxes
from ipa_yolo.tasks.trainer import PluginTrainer

_ANCHOR_TILES = 200


class GlyphTrainer(PluginTrainer, DetectionTrainer):
    task = "detect"

    def class_names(self) -> list[str]:
        return self.source.classes

    def build_dataset(self, img_path: str, mode: str = "train", batch: int | None = None) -> Tiles:
        width, train = math.ceil(self.args.imgsz / 64) * 64, mode == "train"
        split = self.source.split(img_path, width)
        return Tiles(split, self.source.classes, width, train, self.args.seed, self.args.fraction if train else 1)

    def get_dataloader(self, dataset_path: str, batch_size: int = 16, rank: int = 0, mode: str = "train") -> DataLoader:
        workers = self.loader_workers() if mode == "train" else 0
        return self.build_dataset(dataset_path, mode).loader(batch_size, workers, rank)

    def new_model(self, cfg: dict[str, Any], weights: PluginModel | None) -> GlyphDetectionModel:
        anchors = self.own.anchors or len(cfg["anchors"])
        if isinstance(anchors, int):
            # Trained weights go with the anchors that they learned.
            learned = weights.yaml.get("anchors", ()) if weights else ()
            anchors = learned if len(learned) == anchors else self._fit_anchors(anchors)
        cfg = cfg | self.own.model_dump(include={"stride_x", "stride_y"}, exclude_none=True) | {"anchors": anchors}
        model = GlyphDetectionModel(cfg, self.source.classes, RANK in (-1, 0))
        self.own = DetectKeys.model_validate(model.yaml | {"bias_lr0": self.own.bias_lr0})
        LOGGER.info(f"YOLO-IPA head: {self.own}")
        return model

    def _fit_anchors(self, count: int) -> list[list[float]]:
        tiles = self.build_dataset("train")
        chosen = np.linspace(0, len(tiles) - 1, min(len(tiles), _ANCHOR_TILES)).astype(int).tolist()
        boxes = np.concatenate([tiles[index].boxes for index in chosen])
        if not len(boxes):
            raise UsageError(f"{self.source.path}: the training images have no boxes")
        return kmeans_anchors(boxes[:, 2:] - boxes[:, :2], count)

    def build_optimizer(self, *arguments: Any, **keys: Any) -> Optimizer:
        optimizer = super().build_optimizer(*arguments, **keys)
        for group in optimizer.param_groups:
            if group.get("param_group") == "bias" and self.own.bias_lr0:
                group["lr"] = self.own.bias_lr0
        return optimizer

    def get_validator(self) -> GlyphValidator:
        args = copy(self.args)
        args.verbose = False  # a row for each of hundreds of classes
        return GlyphValidator(self.test_loader, self.save_dir, args, self.callbacks)

    def plot_training_samples(self, batch: dict[str, Any], ni: int) -> None:
        plot_boxes(batch, self.data["names"], self.save_dir / f"train_batch{ni}.jpg")

    def finish(self, model: GlyphDetectionModel, path: Path) -> None:
        export_detector(model, onnx_path(path, int8=True), self.source)
