"""Ultralytics' classification validator, for our crops and for tens of thousands of classes."""

from typing import Any

from torch import Tensor
from torch.utils.data import DataLoader
from ultralytics.cfg import cfg2dict
from ultralytics.models.yolo.classify import ClassificationValidator
from ultralytics.utils import LOGGER
from ultralytics.utils.metrics import ConfusionMatrix

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.tasks.classify.crops import open_crops
from ipa_yolo.tasks.plots import plot_crops
from ipa_yolo.tasks.validator import PluginValidator

UNUSED_IMGSZ = 64  # Ultralytics warns of a size that 32 does not divide; ours is in the model
_MAX_MATRIX = 100


class CropValidator(PluginValidator, ClassificationValidator):
    def __init__(self, dataloader: Any = None, save_dir: Any = None, args: Any = None, _callbacks: Any = None) -> None:
        super().__init__(dataloader, save_dir, cfg2dict(args) | {"imgsz": UNUSED_IMGSZ}, _callbacks)

    def get_dataloader(self, dataset_path: str, batch_size: int) -> DataLoader:
        dataset, names = open_dataset(self.args.data), list(self.names.values())
        if unknown := set(dataset.names).difference(names):
            LOGGER.warning(f"Leaving out the boxes of {len(unknown)} classes that the model lacks")
        crops = open_crops(dataset.split(dataset_path), names, self.model.yaml["imgsz"], train=False)
        return crops.loader(max(batch_size, 128), 0, -1)

    def init_metrics(self, model: Any) -> None:
        self.names, self.nc, self.head = model.names, len(model.names), model.head
        self.pred: list[Tensor] = []
        self.targets: list[Tensor] = []

    def preprocess(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        return {"img": batch["img"].to(self.device) / 255, "cls": batch["cls"].to(self.device)}

    def postprocess(self, preds: Tensor) -> Tensor:
        return self.head.logits(preds).topk(min(self.nc, 5)).indices

    def update_metrics(self, preds: Tensor, batch: dict[str, Tensor]) -> None:
        self.pred.append(preds.cpu())
        self.targets.append(batch["cls"].cpu())

    def finalize_metrics(self) -> None:
        if self.nc <= _MAX_MATRIX and not self.training:
            self.confusion_matrix = ConfusionMatrix(names=self.names, task="classify")
            super().finalize_metrics()

    def plot_val_samples(self, batch: dict[str, Tensor], ni: int) -> None:
        plot_crops(batch["img"], batch["cls"], self.names, self.save_dir / f"val_batch{ni}_labels.jpg")

    def plot_predictions(self, batch: dict[str, Tensor], preds: Tensor, ni: int) -> None:
        plot_crops(batch["img"], preds[:, 0], self.names, self.save_dir / f"val_batch{ni}_pred.jpg")
