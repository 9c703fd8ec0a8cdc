"""What the validators of all tasks share."""

from copy import deepcopy
from typing import Any

import torch
from torch.utils.data import DataLoader
from ultralytics.engine.validator import BaseValidator
from ultralytics.utils import TQDM
from ultralytics.utils.torch_utils import select_device


class PluginValidator(BaseValidator):
    dataloader: DataLoader
    data: dict[str, Any]

    def __call__(self, trainer: Any = None, model: Any = None) -> dict[str, float]:
        if trainer is not None:
            return super().__call__(trainer)
        # The stock path would hand data.yaml to a loader that fetches fonts and runs its `download` script.
        self.training, self.data = False, {}
        self.device = select_device(self.args.device, verbose=False)
        self.model = model = deepcopy(model).to(self.device).eval()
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
