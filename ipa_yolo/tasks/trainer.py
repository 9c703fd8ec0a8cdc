"""What the trainers of all tasks share: checked keys, our datasets, and checkpoints that hold no code."""

from collections.abc import Mapping
from pathlib import Path
from subprocess import CalledProcessError
from typing import Any

import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel
from ultralytics.cfg import get_cfg
from ultralytics.engine.trainer import BaseTrainer
from ultralytics.utils import DEFAULT_CFG, RANK, YAML, IterableSimpleNamespace
from ultralytics.utils.torch_utils import unwrap_model

from ipa_yolo.data.dataset import open_dataset
from ipa_yolo.errors import IpaYoloError, UsageError
from ipa_yolo.reader.network import find_weights
from ipa_yolo.tasks.checkpoint import load_checkpoint, save_checkpoint
from ipa_yolo.tasks.keys import OWN_KEYS, check_keys, cpu_processes
from ipa_yolo.tasks.muon import muon_for
from ipa_yolo.tasks.network import PluginModel, read_model_yaml
from ipa_yolo.tasks.processor import half_precision, rendering_workers, tune_for_training
from ipa_yolo.tasks.recipe import default_keys

_CHANGEABLE_ON_RESUME = ("data", "batch", "device", "workers", "patience", "time", "val", "plots", "save_period")


class PluginTrainer(BaseTrainer):
    task: str
    model: Any
    args: Any
    own: Any  # the task's keys that Ultralytics does not know
    resume: bool
    ddp: bool
    world_size: int

    def __init__(self, cfg: Any = DEFAULT_CFG, overrides: dict[str, Any] | None = None, _callbacks: Any = None) -> None:
        overrides = dict(overrides or {})
        check_keys(overrides, "train", self.task)
        if not overrides.get("resume"):
            overrides = default_keys(self.task) | overrides
            overrides.setdefault("nbs", overrides["batch"])
            overrides["data"] = str(open_dataset(overrides["data"]).path)  # fail before a folder is made
        self.cpu_processes = cpu_processes(overrides.get("device"))
        overrides |= {"device": "cpu"} if self.cpu_processes else {}
        super().__init__(cfg, self._without_own_keys(overrides), _callbacks)
        if self.cpu_processes:
            self.world_size, self.ddp = self.cpu_processes, RANK == -1
        # Ultralytics' own mixed precision downloads a model to check itself, and refuses a CPU.
        self.wants_half, self.args.amp = self.args.amp not in (False, "fp32"), False

    def train(self) -> None:
        if self.ddp:  # the launcher hands on only `args`
            devices = {"device": ",".join(["cpu"] * self.cpu_processes)} if self.cpu_processes else {}
            self.args = IterableSimpleNamespace(**self._saved_args() | devices)
        try:
            super().train()
        except CalledProcessError as error:
            raise IpaYoloError("A process of the training failed", "Its message is above.") from error

    def _setup_ddp(self) -> None:
        if not self.cpu_processes:
            return super()._setup_ddp()
        distributed.init_process_group("gloo")
        self.world_size = 0  # until the model is wrapped, which Ultralytics can do only for a GPU

    def _without_own_keys(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        self.own = OWN_KEYS[self.task].model_validate(keys)
        return {key: value for key, value in keys.items() if key not in OWN_KEYS[self.task].model_fields}

    def _saved_args(self) -> dict[str, Any]:
        return vars(self.args) | self.own.model_dump(mode="json", exclude_none=True) | {"amp": self.wants_half}

    def class_names(self) -> list[str]:
        raise NotImplementedError

    def new_model(self, cfg: dict[str, Any], weights: PluginModel | None) -> PluginModel:
        raise NotImplementedError

    def finish(self, model: Any, path: Path) -> None:
        """Complete the trained model of a checkpoint, and write its ONNX model beside it."""
        raise NotImplementedError

    def get_dataset(self) -> dict[str, Any]:
        self.source = open_dataset(self.args.data)
        names = dict(enumerate(self.class_names()))
        return {split: split for split in ("train", "val", "test")} | {"names": names, "nc": len(names), "channels": 1}

    def loader_workers(self) -> int:
        # Ultralytics allows no workers on a CPU, where drawing a batch takes a third as long as learning from it.
        return self.args.workers if self.device.type == "cuda" else rendering_workers()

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

    def get_model(self, cfg: Any = None, weights: Any = None, verbose: bool = True) -> PluginModel:
        if isinstance(self.args.pretrained, str | Path):
            weights = load_checkpoint(find_weights(self.args.pretrained))[0]
        elif self.args.pretrained is False:
            weights = None
        model = self.new_model(cfg, weights)
        if weights:
            model.load(weights)
        return model

    def set_model_attributes(self) -> None:
        super().set_model_attributes()
        self.model.wants_half = self.wants_half

    def _build_train_pipeline(self) -> None:
        if self.device.type == "cpu":
            tune_for_training()
            self.model.to(memory_format=torch.channels_last)
        if self.cpu_processes:
            self.model = DistributedDataParallel(self.model, find_unused_parameters=True, broadcast_buffers=False)
            self.world_size = self.cpu_processes
        # DetectionTrainer's version adds only a cap on the number of detections.
        BaseTrainer._build_train_pipeline(self)

    def _setup_train(self) -> None:
        super()._setup_train()
        # The stock average spans 10,000 steps, a large part of a whole run on a CPU.
        self.ema.decay = lambda step: min(0.998, step / (step + 50))
        if RANK in (-1, 0):
            YAML.save(self.save_dir / "args.yaml", self._saved_args())

    def _model_train(self) -> None:
        super()._model_train()
        self.train_loader.sampler.set_epoch(self.epoch)

    def build_optimizer(
        self, model: nn.Module, name: str, lr: float, momentum: float, decay: float, iterations: float
    ) -> torch.optim.Optimizer:
        if name == "Muon":
            return muon_for(model, unwrap_model(model).output_layers(), lr, momentum, decay)
        return super().build_optimizer(model, name, lr, momentum, decay, iterations)

    def optimizer_step(self) -> None:
        with half_precision(self.device, self.wants_half):
            super().optimizer_step()

    def plot_training_labels(self) -> None:
        """Rendered text has no fixed set of labels to plot."""

    def chooses_by_validation(self) -> bool:
        return not self.source.is_test_split(self.args.split)

    def validate(self) -> tuple[Any, Any]:
        metrics, fitness = super().validate()
        if not self.chooses_by_validation():  # the last epoch is the best, and no run stops early
            self.best_fitness = fitness = self.epoch + 1
        return metrics, fitness

    def save_model(self) -> bool:
        progress = {
            "epoch": self.epoch,
            "best_fitness": None if self.best_fitness is None else float(self.best_fitness),
            "training_weights": unwrap_model(self.model).state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "updates": self.ema.updates,
        }
        save_checkpoint(self.last, self.ema.ema, self._saved_args(), **progress)
        if self.best_fitness == self.fitness or not self.args.val:
            self.best_epoch = self.epoch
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
        self.args = get_cfg(self._without_own_keys(checkpoint["train_args"]) | changes | here)
        # A run that was stopped while its folder was being finished gets one more epoch to do that.
        self.args.epochs = max(self.args.epochs, checkpoint["epoch"] + 2)

    def _load_checkpoint_state(self, ckpt: dict[str, Any]) -> None:
        self.optimizer.load_state_dict(ckpt["optimizer"])
        self.ema.ema.load_state_dict(ckpt["weights"])
        self.ema.updates, self.best_fitness = ckpt["updates"], ckpt["best_fitness"]

    def _handle_nan_recovery(self, epoch: int) -> bool:
        if not self.loss.isfinite():
            raise IpaYoloError(f"Training diverged in epoch {epoch + 1}", "Lower lr0.")
        return False

    def final_eval(self) -> None:
        """Finish the run folder: no optimizer state, the reader's model, and the plots of the best weights."""
        if RANK not in (-1, 0):
            return
        best = self.best if self.best.exists() else self.last
        model = load_checkpoint(best)[0]
        self.finish(model, best)
        save_checkpoint(best, model, self._saved_args())
        last = model if getattr(self, "best_epoch", None) == self.epoch else load_checkpoint(self.last)[0]
        save_checkpoint(self.last, last, self._saved_args())
        if self.world_size > 1:  # it has only this process's share
            self.validator.dataloader = None
        self.validator.args.plots = self.args.plots
        self.metrics = self.validator(model=model)
        self.metrics.pop("fitness", None)
