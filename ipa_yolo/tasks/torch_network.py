"""Run a model on torch where the reader expects one on ONNX Runtime: unexported, or on a GPU."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from ultralytics.utils.torch_utils import select_device

from ipa_yolo.errors import UsageError
from ipa_yolo.reader.network import Network, OnnxNetwork, as_input
from ipa_yolo.tasks.checkpoint import load_checkpoint
from ipa_yolo.tasks.network import PluginModel


class TorchNetwork:
    def __init__(self, model: PluginModel, device: torch.device) -> None:
        self.model, self.device = deepcopy(model).to(device, memory_format=torch.channels_last).eval(), device
        self.task, self.names, self.crop_size = model.task, list(model.names.values()), model.yaml.get("imgsz", 0)

    @torch.inference_mode()
    def run(self, images: np.ndarray) -> Sequence[np.ndarray]:
        outputs = self.model.answers(torch.from_numpy(as_input(images)).to(self.device))
        return [output.cpu().numpy() for output in outputs]


def chosen_device(name: object) -> torch.device:
    try:
        return select_device(name, verbose=False)
    except (ValueError, RuntimeError) as error:
        raise UsageError(f"There is no device '{name}' that torch can use here") from error


def on_device(network: OnnxNetwork, device: torch.device) -> Network:
    """A model that exists only as ONNX, such as a classifier with added characters, stays on the CPU."""
    return TorchNetwork(load_checkpoint(network.weights)[0], device) if network.weights.is_file() else network
