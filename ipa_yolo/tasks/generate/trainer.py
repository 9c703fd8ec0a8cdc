"""Ultralytics' training loop for the CycleGAN."""

from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, default_collate
from ultralytics.utils import DEFAULT_CFG

from ipa_yolo.errors import IpaYoloError, UsageError
from ipa_yolo.handwriting.glyphs import font_glyphs, hand_glyphs, source_face
from ipa_yolo.reader.network import onnx_path
from ipa_yolo.synth.catalogue import FONT_SUFFIXES
from ipa_yolo.tasks.classify.distort import distorted
from ipa_yolo.tasks.epochs import batches
from ipa_yolo.tasks.generate.export import export_generator
from ipa_yolo.tasks.generate.measures import character_sets
from ipa_yolo.tasks.generate.network import HandModel, ModelSpec
from ipa_yolo.tasks.generate.validator import HandValidator
from ipa_yolo.tasks.keys import DISTORTIONS
from ipa_yolo.tasks.network import PluginModel
from ipa_yolo.tasks.trainer import PluginTrainer

PAIRS = 1000  # in an epoch
_MOST_OF_A_HAND = 20_000
_COLLAPSED, _GRACE = 0.1, 3  # a variety below this, for so many epochs


class Pairs(Dataset):
    """A character of the font with some character of the hand."""

    train = True

    def __init__(self, font: np.ndarray, hand: np.ndarray, count: int, seed: int) -> None:
        self.font, self.hand, self.count, self.seed = font, hand, count, seed

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> dict[str, np.ndarray]:
        other = Random(f"{self.seed} {index}").randrange(len(self.hand))
        return {"img": self.font[index % len(self.font), None], "hand": self.hand[other, None]}


class HandTrainer(PluginTrainer):
    task = "generate"
    collapsed_epochs = 0

    def __init__(self, cfg: Any = DEFAULT_CFG, overrides: dict[str, Any] | None = None, _callbacks: Any = None) -> None:
        self.size = (overrides or {}).get("imgsz")
        super().__init__(cfg, overrides, _callbacks)

    def class_names(self) -> list[str]:
        return ["hand"]

    def new_model(self, cfg: dict[str, Any], weights: PluginModel | None) -> HandModel:
        changes = self.own.model_dump(include=set(ModelSpec.model_fields)) | {"imgsz": self.size}
        cfg = cfg | {key: value for key, value in changes.items() if value is not None}
        if cfg["font"].lower().endswith(FONT_SUFFIXES):
            cfg["font"] = str(Path(cfg["font"]).resolve())
        return HandModel(cfg, source=self.args.model)

    def set_model_attributes(self) -> None:
        super().set_model_attributes()
        limits = {key: getattr(self.args, key) for key in DISTORTIONS}
        # A discriminator would learn a few hundred pictures by heart, so all that it sees is shifted and turned.
        self.model.gains, self.model.distort, self.args.imgsz = self.own, partial(distorted, **limits, ripple=0), 64

    def get_dataloader(self, dataset_path: str, batch_size: int = 16, rank: int = 0, mode: str = "train") -> DataLoader:
        spec = getattr(self.model, "module", self.model).yaml
        if len(characters := character_sets(spec["font"])[0][: self.own.characters if mode == "train" else 2]) < 2:
            raise UsageError(f"font: {spec['font']} has no common hanzi")
        font = font_glyphs(source_face(spec["font"]), characters, spec["imgsz"])
        hand = hand_glyphs(self.source.split(dataset_path), spec["imgsz"], _MOST_OF_A_HAND if mode == "train" else 2)
        count = round(self.args.fraction * (PAIRS if self.args.fraction <= 1 else 1))
        return batches(
            Pairs(font, hand, max(count, batch_size), self.args.seed), default_collate, batch_size, 0, rank, True
        )

    def preprocess_batch(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        return {
            key: (pictures.to(self.device) / 255).to(memory_format=torch.channels_last)
            for key, pictures in batch.items()
        }

    def label_loss_items(self, loss_items: Any = None, prefix: str = "train") -> Any:
        """Validation has no losses, and so gets no columns for them."""
        return [] if prefix == "val" else super().label_loss_items(loss_items, prefix)

    def progress_string(self) -> str:
        return "".join(f"{title:>11}" for title in ("Epoch", "GPU_mem", *self.loss_names, "Pairs", "Size"))

    def get_validator(self) -> HandValidator:
        return HandValidator(self.test_loader, self.save_dir, self.args, self.callbacks)

    def chooses_by_validation(self) -> bool:
        return False

    def validate(self) -> tuple[Any, Any]:
        self._handle_nan_recovery(self.epoch)
        results = super().validate()
        self.collapsed_epochs = (self.collapsed_epochs + 1) * (self.validator.variety < _COLLAPSED)
        if self.collapsed_epochs >= _GRACE:
            raise IpaYoloError(
                f"Training collapsed by epoch {self.epoch + 1}: all characters come out alike",
                "Lower lr0, or raise cycle.",
            )
        return results

    def finish(self, model: HandModel, path: Path) -> None:
        export_generator(model, onnx_path(path, int8=False), None)
