"""Ultralytics' detection trainer, with our data, model and checkpoints."""

import math
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader
from ultralytics.cfg import get_cfg
from ultralytics.models.yolo.detect import DetectionTrainer
from ultralytics.utils import DEFAULT_CFG, LOGGER, RANK, YAML
from ultralytics.utils.torch_utils import unwrap_model

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.errors import IpaYoloError, UsageError
from ipa_yolo.tasks.checkpoint import load_checkpoint, save_checkpoint
from ipa_yolo.tasks.detect.anchors import kmeans_anchors
from ipa_yolo.tasks.detect.export import export_onnx
from ipa_yolo.tasks.detect.network import GlyphDetectionModel, read_model_yaml
from ipa_yolo.tasks.detect.plots import plot_batch
from ipa_yolo.tasks.detect.tiles import Tiles
from ipa_yolo.tasks.detect.validator import GlyphValidator
from ipa_yolo.tasks.muon import Muon
from ipa_yolo.tasks.processor import half_precision, rendering_workers, tune_for_training
from ipa_yolo.tasks.recipe import AUGMENTATIONS, HEAD_KEYS, check_keys, load_recipe

_ANCHOR_TILES = 200
_CHANGEABLE_ON_RESUME = ("data", "batch", "device", "workers", "patience", "time", "val", "plots", "save_period")


def _defaults() -> dict[str, Any]:
    """The main recipe's way of optimising, because the stock defaults are made for photographs."""
    own = ("model", "data", "name", "time", *HEAD_KEYS)
    recipe = {key: value for key, value in load_recipe("ipa").items() if key not in own}
    return recipe | dict.fromkeys(AUGMENTATIONS, 0) | {"model": "yolo-ipa.yaml", "warmup_bias_lr": 0.0}


class GlyphTrainer(DetectionTrainer):
    model: Any
    args: Any
    resume: bool

    def __init__(self, cfg: Any = DEFAULT_CFG, overrides: dict[str, Any] | None = None, _callbacks: Any = None) -> None:
        overrides = dict(overrides or {})
        check_keys(overrides, "train")
        self.head_keys = {key: overrides.pop(key) for key in HEAD_KEYS if key in overrides}
        if not overrides.get("resume"):
            overrides = _defaults() | overrides
            overrides.setdefault("nbs", overrides["batch"])
            overrides["data"] = str(open_dataset(overrides.get("data") or "ipa").path)  # fail before a folder is made
        super().__init__(cfg, overrides, _callbacks)
        # Ultralytics' own mixed precision downloads a model to check itself, and refuses a CPU.
        self.wants_half, self.args.amp = self.args.amp not in (False, "fp32"), False

    def _model_train(self) -> None:
        super()._model_train()
        self.train_loader.sampler.set_epoch(self.epoch)

    def get_dataset(self) -> dict[str, Any]:
        self.source = open_dataset(self.args.data)
        names = dict(enumerate(self.source.classes))
        return {split: split for split in ("train", "val", "test")} | {"names": names, "nc": len(names), "channels": 1}

    def build_dataset(self, img_path: str, mode: str = "train", batch: int | None = None) -> Tiles:
        width, train = math.ceil(self.args.imgsz / 64) * 64, mode == "train"
        split = self.source.split(img_path, width)
        return Tiles(split, self.source.classes, width, train, self.args.seed, self.args.fraction if train else 1)

    def get_dataloader(self, dataset_path: str, batch_size: int = 16, rank: int = 0, mode: str = "train") -> DataLoader:
        # Ultralytics allows no workers on a CPU, where drawing a batch takes a third as long as learning from it.
        workers = self.args.workers if self.device.type == "cuda" else rendering_workers()
        return self.build_dataset(dataset_path, mode).loader(batch_size, workers if mode == "train" else 0, rank)

    def setup_model(self) -> dict[str, Any] | None:
        if isinstance(self.model, nn.Module):
            return None
        weights, checkpoint = load_checkpoint(self.model) if str(self.model).endswith(".pt") else (None, None)
        if self.resume and weights and checkpoint:
            weights.load_state_dict(checkpoint["training_weights"])
            self.model = weights
        else:
            self.model = self.get_model(weights.yaml if weights else read_model_yaml(self.model), weights)
        return checkpoint

    def get_model(self, cfg: Any = None, weights: Any = None, verbose: bool = True) -> GlyphDetectionModel:
        if isinstance(self.args.pretrained, str | Path):
            weights = load_checkpoint(self.args.pretrained)[0]
        elif self.args.pretrained is False:
            weights = None
        anchors = self.head_keys.get("anchors", len(cfg["anchors"]))
        if isinstance(anchors, int):
            # Trained weights go with the anchors that they learned.
            reusable = weights and len(weights.yaml["anchors"]) == anchors
            anchors = weights.yaml["anchors"] if reusable else self._fit_anchors(anchors)
        cfg = cfg | self.head_keys | {"anchors": anchors}
        model = GlyphDetectionModel(cfg, self.source.classes, verbose and RANK in (-1, 0))
        if weights:
            model.load(weights)
        head = {key: model.yaml[key] for key in HEAD_KEYS}
        LOGGER.info(f"YOLO-IPA head: {head}")
        if RANK in (-1, 0):
            YAML.save(self.save_dir / "args.yaml", self._saved_args() | head)
        return model

    def _fit_anchors(self, count: int) -> list[list[float]]:
        tiles = self.build_dataset("train")
        chosen = np.linspace(0, len(tiles) - 1, min(len(tiles), _ANCHOR_TILES)).astype(int).tolist()
        boxes = np.concatenate([tiles[index].boxes for index in chosen])
        if not len(boxes):
            raise UsageError(f"{self.source.path}: the training images have no boxes")
        return kmeans_anchors(boxes[:, 2:] - boxes[:, :2], count)

    def _build_train_pipeline(self) -> None:
        if self.device.type == "cpu":
            tune_for_training()
            self.model.to(memory_format=torch.channels_last)
        # DetectionTrainer's version adds only a cap on the number of detections.
        super(DetectionTrainer, self)._build_train_pipeline()

    def _setup_train(self) -> None:
        super()._setup_train()
        # The stock average spans 10,000 steps, a large part of a whole run on a CPU.
        self.ema.decay = lambda step: min(0.998, step / (step + 50))

    def set_model_attributes(self) -> None:
        super().set_model_attributes()
        self.model.wants_half = self.wants_half

    def build_optimizer(
        self, model: nn.Module, name: str, lr: float, momentum: float, decay: float, iterations: float
    ) -> torch.optim.Optimizer:
        if name != "Muon":
            return super().build_optimizer(model, name, lr, momentum, decay, iterations)
        head = unwrap_model(model).head
        outputs = (head.objectness, head.geometry, head.classify)
        hidden = [m.weight for m in model.modules() if isinstance(m, nn.Conv2d | nn.Linear) and m not in outputs]
        decayed = [layer.weight for layer in outputs]
        rest = [p for p in model.parameters() if not any(p is other for other in hidden + decayed)]
        groups: list[dict[str, Any]] = [
            {"params": hidden, "muon": True},
            {"params": decayed},
            {"params": rest, "weight_decay": 0.0},
        ]
        return Muon(groups, lr, (momentum, 0.99), weight_decay=decay, fused=True)

    def optimizer_step(self) -> None:
        with half_precision(self.device, self.wants_half):
            super().optimizer_step()

    def get_validator(self) -> GlyphValidator:
        return GlyphValidator(self.test_loader, self.save_dir, copy(self.args), self.callbacks)

    def plot_training_samples(self, batch: dict[str, Any], ni: int) -> None:
        plot_batch(batch, self.data["names"], self.save_dir / f"train_batch{ni}.jpg")

    def plot_training_labels(self) -> None:
        """Rendered text has no fixed set of labels to plot."""

    def _saved_args(self) -> dict[str, Any]:
        return vars(self.args) | {"amp": self.wants_half}

    def save_model(self) -> bool:
        progress = {
            "epoch": self.epoch,
            "best_fitness": None if self.best_fitness is None else float(self.best_fitness),
            "training_weights": unwrap_model(self.model).state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "updates": self.ema.updates,
        }
        save_checkpoint(self.last, self.ema.ema, self._saved_args(), **progress)
        if self.best_fitness == self.fitness:
            save_checkpoint(self.best, self.ema.ema, self._saved_args())
        if self.save_period > 0 and self.epoch % self.save_period == 0:
            save_checkpoint(self.wdir / f"epoch{self.epoch}.pt", self.ema.ema, self._saved_args(), **progress)
        return True

    def check_resume(self, overrides: dict[str, Any]) -> None:
        self.resume = bool(self.args.resume)
        if not self.resume:
            return
        last = Path(self.args.model if self.args.resume is True else self.args.resume).resolve()
        checkpoint = load_checkpoint(last)[1]
        if "optimizer" not in checkpoint:
            raise UsageError(f"{last}: its run is finished", f"To train it further, give model={last} without resume.")
        changes = {key: overrides[key] for key in _CHANGEABLE_ON_RESUME if overrides.get(key) is not None}
        here = {"model": str(last), "resume": str(last), "save_dir": str(last.parents[1])}
        self.args = get_cfg(checkpoint["train_args"] | changes | here)

    def _load_checkpoint_state(self, ckpt: dict[str, Any]) -> None:
        self.optimizer.load_state_dict(ckpt["optimizer"])
        self.ema.ema.load_state_dict(ckpt["weights"])
        self.ema.updates, self.best_fitness = ckpt["updates"], ckpt["best_fitness"]

    def _handle_nan_recovery(self, epoch: int) -> bool:
        if not self.loss.isfinite():
            raise IpaYoloError(f"Training diverged in epoch {epoch + 1}", "Lower lr0.")
        return False

    def final_eval(self) -> None:
        """Finish the run folder: no optimizer state, the plots of the best weights, and the reader's model."""
        if RANK not in (-1, 0) or not self.last.exists():
            return
        best = self.best if self.best.exists() else self.last
        for path in dict.fromkeys((self.last, best)):
            model = load_checkpoint(path)[0]
            export_onnx(model, path, calibration=self.train_loader.dataset)
            save_checkpoint(path, model, self._saved_args())
        self.validator.args.plots = self.args.plots
        self.metrics = self.validator(model=model)
        self.metrics.pop("fitness", None)
