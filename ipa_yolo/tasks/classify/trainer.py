"""One trainer for all classifiers, with the schedules of their papers."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import SGD, Optimizer
from torch.optim.lr_scheduler import LambdaLR
from torch.utils.data import DataLoader
from ultralytics.models.yolo.classify import ClassificationTrainer
from ultralytics.utils import DEFAULT_CFG, LOGGER
from ultralytics.utils.torch_utils import unwrap_model

from ipa_yolo.errors import UsageError
from ipa_yolo.reader.network import onnx_path
from ipa_yolo.tasks.classify.classes import fill_table
from ipa_yolo.tasks.classify.crops import DrawnCrops, open_crops
from ipa_yolo.tasks.classify.distort import distorted
from ipa_yolo.tasks.classify.export import export_classifier
from ipa_yolo.tasks.classify.network import CropClassificationModel
from ipa_yolo.tasks.classify.validator import UNUSED_IMGSZ, CropValidator
from ipa_yolo.tasks.keys import DISTORTIONS
from ipa_yolo.tasks.network import PluginModel
from ipa_yolo.tasks.plots import plot_crops
from ipa_yolo.tasks.trainer import PluginTrainer

_EXEMPLARS, _EXEMPLARS_BETWEEN_EPOCHS = 32, 3


class CropTrainer(PluginTrainer, ClassificationTrainer):
    task = "classify"
    optimizer: Optimizer

    def __init__(self, cfg: Any = DEFAULT_CFG, overrides: dict[str, Any] | None = None, _callbacks: Any = None) -> None:
        self.crop_size = (overrides or {}).get("imgsz")
        if (overrides or {}).get("batch") == 1:
            raise UsageError("batch: a classifier needs at least 2")
        super().__init__(cfg, overrides, _callbacks)

    def class_names(self) -> list[str]:
        return list(dict.fromkeys(self.source.names))

    def new_model(self, cfg: dict[str, Any], weights: PluginModel | None) -> CropClassificationModel:
        changes = {"imgsz": self.crop_size, "batch_norm": self.own.batch_norm}
        cfg = cfg | {key: value for key, value in changes.items() if value is not None}
        model = CropClassificationModel(cfg, self.class_names(), self.args.model)
        LOGGER.info(
            f"{sum(weight.numel() for weight in model.parameters()):,} parameters, {len(model.names):,} classes"
        )
        return model

    def set_model_attributes(self) -> None:
        super().set_model_attributes()
        self.model.smoothing, self.args.imgsz = self.own.smoothing, UNUSED_IMGSZ

    def get_dataloader(self, dataset_path: str, batch_size: int = 16, rank: int = 0, mode: str = "train") -> DataLoader:
        model, train = unwrap_model(self.model), mode == "train"
        self.args.imgsz = model.yaml["imgsz"]
        options = (self.args.seed, model.is_cosine, self.args.fraction) if train else ()
        crops = open_crops(self.source.split(dataset_path), self.class_names(), self.args.imgsz, train, *options)
        return crops.loader(batch_size, self.loader_workers() if isinstance(crops, DrawnCrops) else 0, rank)

    def preprocess_batch(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        limits = {key: getattr(self.args, key) for key in DISTORTIONS}
        crops, labels = (batch[key].to(self.device, non_blocking=True) for key in ("img", "cls"))
        return {"img": distorted(crops / 255, **limits, ripple=self.own.ripple), "cls": labels}

    def build_optimizer(
        self, model: nn.Module, name: str, lr: float, momentum: float, decay: float, iterations: float
    ) -> Optimizer:
        if name == "SGD":  # Ultralytics' is Nesterov's, which cannot do without momentum
            return SGD(model.parameters(), lr, momentum, weight_decay=decay, fused=True)
        return super().build_optimizer(model, name, lr, momentum, decay, iterations)

    @property
    def fine_tuning(self) -> bool:
        return "fine_tuning" in self.optimizer.param_groups[0]

    def _setup_scheduler(self) -> None:
        if not (self.own.lr_step or self.fine_tuning):
            return super()._setup_scheduler()
        self.lf = lambda epoch: 1.0 if self.fine_tuning else self.own.lr_gamma ** (epoch // self.own.lr_step)
        self.scheduler = LambdaLR(self.optimizer, self.lf)

    def _start_fine_tuning(self) -> None:
        # In the same groups, since results.csv has a column for the rate of each.
        groups = [{"params": group["params"], "fine_tuning": True} for group in self.optimizer.param_groups]
        self.optimizer = SGD(groups, self.own.sgd_lr, 0.9, weight_decay=self.args.weight_decay)
        self._setup_scheduler()

    def _model_train(self) -> None:
        super()._model_train()
        if not self.fine_tuning and self.epoch >= self.own.sgd_after * self.epochs and self.own.sgd_after < 1:
            self._start_fine_tuning()

    def _load_checkpoint_state(self, ckpt: dict[str, Any]) -> None:
        if ckpt["optimizer"]["param_groups"][0].get("fine_tuning"):
            self._start_fine_tuning()
        super()._load_checkpoint_state(ckpt)

    def _setup_train(self) -> None:
        super()._setup_train()
        if not self.own.ema:
            self.ema.enabled, self.ema.ema = False, unwrap_model(self.model)

    def get_validator(self) -> CropValidator:
        return CropValidator(self.test_loader, self.save_dir, self.args, self.callbacks)

    def chooses_by_validation(self) -> bool:
        """A cosine head is validated among a few of its classes, which says too little to choose by."""
        return super().chooses_by_validation() and not self.ema.ema.is_cosine

    def validate(self) -> tuple[Any, Any]:
        if self.ema.ema.is_cosine:  # all classes would take longer than an epoch
            labels = np.unique(self.test_loader.dataset.labels).tolist()
            fill_table(self.ema.ema, self.train_loader.dataset, labels, _EXEMPLARS_BETWEEN_EPOCHS, verbose=False)
        return super().validate()

    def plot_training_samples(self, batch: dict[str, Tensor], ni: int) -> None:
        plot_crops(batch["img"], batch["cls"], self.data["names"], self.save_dir / f"train_batch{ni}.jpg")

    def finish(self, model: CropClassificationModel, path: Path) -> None:
        if model.is_cosine:
            model.to(self.device, memory_format=torch.channels_last).wants_half = self.wants_half
            fill_table(model, self.train_loader.dataset, range(len(model.names)), _EXEMPLARS, verbose=True)
        # Only the reader is in a hurry; the other models keep the very figures of results.csv.
        export_classifier(model, onnx_path(path, model.is_cosine), self.source if model.is_cosine else None)
