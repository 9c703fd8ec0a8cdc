"""Measure a generator, and draw a sheet of its work."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from PIL import Image
from ultralytics.cfg import cfg2dict
from ultralytics.engine.validator import BaseValidator
from ultralytics.utils import LOGGER, RANK
from ultralytics.utils.torch_utils import select_device

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.tasks.generate.measures import Measures, generated
from ipa_yolo.tasks.torch_network import TorchNetwork

_COLUMNS, _ROWS = 16, 3


def save_sheet(path: Path, *kinds: np.ndarray) -> None:
    """Bands with a row of each kind: source, generated, hand."""
    count = min(_COLUMNS * _ROWS, *map(len, kinds))
    rows = [
        kind[start : start + min(_COLUMNS, count)]
        for start in range(0, max(1, count - _COLUMNS + 1), _COLUMNS)
        for kind in kinds
    ]
    Image.fromarray(np.vstack([np.hstack(list(row)) for row in rows])).save(path)


class HandValidator(BaseValidator):
    measures: Measures | None = None
    variety = 1.0  # how much the pictures differ from one another, as a share of how much their sources do

    def __init__(self, dataloader: Any = None, save_dir: Any = None, args: Any = None, _callbacks: Any = None) -> None:
        super().__init__(dataloader, save_dir, cfg2dict(args) | {"imgsz": 64}, _callbacks)
        self.metrics = SimpleNamespace(keys=["metrics/legibility", "metrics/kid"])

    def __call__(self, trainer: Any = None, model: Any = None) -> dict[str, float]:
        model = trainer.ema.ema if trainer else model
        device = trainer.device if trainer else select_device(self.args.device, verbose=False)
        self.measures = self.measures or Measures(open_dataset(self.args.data), model.yaml["font"], model.yaml["imgsz"])
        pictures = generated(TorchNetwork(model, device), self.measures.sources)
        self.variety = float(pictures.std(0).mean() / self.measures.sources.std(0).mean())
        vars(self.metrics).update(figures := self.measures.of(pictures))
        LOGGER.info(
            "Legible {legibility:.1%}. KID {kid:.3f}; font {kid_source:.3f}, hand {kid_hand:.3f}".format(**figures)
        )
        name = f"samples/epoch{trainer.epoch + 1}.png" if trainer else "samples.png"
        (self.save_dir / name).parent.mkdir(parents=True, exist_ok=True)
        if RANK <= 0:
            save_sheet(self.save_dir / name, self.measures.sources, pictures, self.measures.hand)
        return {f"metrics/{key}": figures[key] for key in ("legibility", "kid")}
