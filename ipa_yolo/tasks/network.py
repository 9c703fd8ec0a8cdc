"""What the models of all tasks share."""

from pathlib import Path
from typing import Any

from torch import Tensor, nn
from ultralytics.nn.tasks import BaseModel

from ipa_yolo.config import read_yaml
from ipa_yolo.errors import UsageError, nearest
from ipa_yolo.tasks.processor import half_precision


def read_model_yaml(name: str | Path) -> dict[str, Any]:
    """The file at this path, or else the packaged one of this name."""
    if Path(name).exists() or Path(name).parent != Path():
        return read_yaml(Path(name))
    packaged = {file.name: file for file in Path(__file__).parent.glob("*/*.yaml")}
    if str(name) not in packaged:
        raise UsageError(f"{name}: no such model", nearest(name, packaged))
    return read_yaml(packaged[str(name)])


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


def folded(images: Tensor, side: int) -> Tensor:
    """Each square of pixels as the channels of one, because int8 convolutions are slow on a single channel."""
    if side == 1:
        return images
    count, _, height, width = images.shape
    squares = images.reshape(count, height // side, side, width // side, side).transpose(2, 3)
    return squares.reshape(count, height // side, width // side, side * side).permute(0, 3, 1, 2)


class PluginModel(BaseModel):
    """Ultralytics' constructors know only their own heads, so a subclass builds its layers itself."""

    task: str
    yaml: dict[str, Any]
    names: dict[int, str]
    wants_half = False

    @property
    def head(self) -> Any:
        return self.model[-1]

    def output_layers(self) -> list[nn.Module]:
        """Layers whose rows are separate answers, which Muon must not mix."""
        raise NotImplementedError

    def answers(self, images: Tensor) -> tuple[Tensor, ...]:
        """The outputs of the exported model."""
        raise NotImplementedError

    def loss(self, batch: dict[str, Any], preds: Any = None) -> tuple[Tensor, dict[str, Tensor]]:
        with half_precision(batch["img"].device, self.wants_half and preds is None):
            return BaseModel.loss(self, batch, preds)

    def load(self, weights: PluginModel, verbose: bool = True) -> None:
        """Take every tensor that fits. Classes are matched by their exact names."""
        if weights.task != self.task:
            raise UsageError(f"Weights for the task '{weights.task}' do not fit a model for '{self.task}'")
        own, theirs = self.state_dict(), dict(weights.state_dict())
        rows = {name: row for row, name in weights.names.items()}
        shared = [(row, rows[name]) for row, name in self.names.items() if name in rows]
        for key in [key for key in theirs if ".classify." in key]:
            source = theirs.pop(key)
            if shared and key in own and source.shape[1:] == own[key].shape[1:]:
                to_rows, from_rows = map(list, zip(*shared, strict=True))
                own[key][to_rows] = source[from_rows].to(own[key])
        fitting = {key: value for key, value in theirs.items() if key in own and own[key].shape == value.shape}
        self.load_state_dict(fitting, strict=False)
