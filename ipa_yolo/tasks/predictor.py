"""Ultralytics' predictor and results, on the reader's own loading and preparation."""

from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps
from ultralytics.cfg import get_save_dir
from ultralytics.data.loaders import SourceTypes
from ultralytics.engine.predictor import BasePredictor
from ultralytics.engine.results import Results
from ultralytics.utils import LOGGER
from ultralytics.utils.torch_utils import select_device

from ipa_yolo.errors import UsageError
from ipa_yolo.reader.inputs import expand
from ipa_yolo.reader.load import load_pages
from ipa_yolo.reader.load.images import as_shown
from ipa_yolo.reader.network import Network
from ipa_yolo.tasks.network import PluginModel
from ipa_yolo.tasks.plots import annotated, write_label
from ipa_yolo.tasks.processor import use_all_cores
from ipa_yolo.tasks.torch_network import TorchNetwork


class GlyphResults(Results):
    """Plots without Ultralytics' annotator, which would download a font that has no IPA."""

    def __init__(self, *arguments: Any, picture: np.ndarray | None = None, **keys: Any) -> None:
        super().__init__(*arguments, **keys)
        self.picture = picture  # from a generator

    def summary(self, *arguments: Any, **keys: Any) -> list[dict[str, Any]]:
        return super().summary(*arguments, **keys) if self.picture is None else [{"picture": self.picture.tolist()}]

    def verbose(self) -> str:
        return super().verbose() if self.picture is None else "1 picture"

    def new(self) -> GlyphResults:
        result = GlyphResults(self.orig_img, self.path, self.names, speed=self.speed)
        result.save_dir = self.save_dir
        return result

    def plot(self, pil: bool = False, show: bool = False, save: bool = False, filename: Any = None, **_: Any) -> Any:
        image = Image.fromarray(self.orig_img[..., ::-1])
        if self.picture is not None:
            image = Image.fromarray(self.picture).convert("RGB")
        elif self.boxes is not None:
            boxes = self.boxes.cpu().numpy()
            image = annotated(image, boxes.xyxy, boxes.cls, self.names)
        else:
            image = ImageOps.pad(image, (256, 128), color="white", centering=(0, 0))
            write_label(ImageDraw.Draw(image), (150, 90), self.names[self.probs.top1], 64)
        if show:
            image.show()
        if save:
            image.save(filename or f"results_{Path(self.path).stem}.png")
        return image if pil else np.ascontiguousarray(np.asarray(image)[..., ::-1])


def _images(source: Any) -> Iterator[tuple[str, np.ndarray]]:
    for index, item in enumerate(source if isinstance(source, list | tuple) else [source]):
        if isinstance(item, str | Path):
            yield from ((str(file), page.grey) for file in expand([Path(item)]) for page in load_pages(file))
        elif isinstance(item, Image.Image):
            yield f"image{index}.jpg", np.asarray(as_shown(item))
        elif isinstance(item, np.ndarray) and item.dtype == np.uint8 and item.ndim in (2, 3):
            colour = item.ndim == 3 and item.shape[2] > 1
            yield (
                f"image{index}.jpg",
                cv2.cvtColor(item, cv2.COLOR_BGR2GRAY) if colour else item.reshape(item.shape[:2]),
            )
        else:
            raise UsageError("A source is a path, a PIL image, a grey or BGR array of uint8, or a list of those")


class PluginPredictor(BasePredictor):
    model: Network

    def findings(self, grey: np.ndarray) -> dict[str, Any]:
        """The boxes, probabilities or picture for one image, as keywords of `Results`."""
        raise NotImplementedError

    def setup_model(self, model: Any, verbose: bool = True) -> None:
        self.device = select_device(self.args.device, verbose=verbose)
        use_all_cores()
        self.model = TorchNetwork(model, self.device) if isinstance(model, PluginModel) else model

    def stream_inference(self, source: Any = None, *_args: Any, **_kwargs: Any) -> Iterator[GlyphResults]:
        """The stock loop would letterbox a page down to `imgsz`, and cannot open a PDF."""
        self.source_type, self.dataset = SourceTypes(), SimpleNamespace(mode="image")
        self._bases: set[str] = set()
        self._sources: dict[Any, str] = {}
        names = dict(enumerate(self.model.names))
        self.save_dir = get_save_dir(self.args, mkdir=self.args.save or self.args.save_txt)
        self.run_callbacks("on_predict_start")
        for path, grey in _images(source):
            self.run_callbacks("on_predict_batch_start")
            started = perf_counter()
            findings = self.findings(grey)
            speed = {"preprocess": 0.0, "inference": 1000 * (perf_counter() - started), "postprocess": 0.0}
            self.results = [GlyphResults(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), path, names, speed=speed, **findings)]
            self.run_callbacks("on_predict_postprocess_end")
            summary = self.write_results(0, Path(path), grey[None], [""])
            if self.args.verbose:
                LOGGER.info(f"{path}: {summary}")
            self.run_callbacks("on_predict_batch_end")
            yield from self.results
        if self.args.save or self.args.save_txt:
            LOGGER.info(f"Results saved to {self.save_dir}")
        self.run_callbacks("on_predict_end")
