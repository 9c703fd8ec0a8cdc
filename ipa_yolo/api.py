"""Reading as the package offers it. Only a GPU brings torch in."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ipa_yolo.document import Document
from ipa_yolo.reader import reader
from ipa_yolo.reader.network import Models, Networks


class Reader(reader.Reader):
    """Keeps the models loaded. `device` is as in Ultralytics: cpu, cuda, or the number of a GPU."""

    def __init__(self, model: Models | Networks = None, device: str | int | None = None) -> None:
        if device in (None, "cpu"):
            super().__init__(model)
        else:
            from ipa_yolo.tasks.torch_network import chosen_device, on_device

            super().__init__(model, partial(on_device, device=chosen_device(device)))


def read(
    path: str | Path, model: Models = None, pages: Iterable[int] | None = None, device: str | int | None = None
) -> Document:
    """Read one file. To read many, keep a `Reader`."""
    return Reader(model, device).read(path, pages)
