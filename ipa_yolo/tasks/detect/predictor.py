"""Boxes for the glyphs of whole pages."""

import numpy as np
import torch
from ultralytics.models.yolo.detect import DetectionPredictor

from ipa_yolo.reader.find import find_glyphs
from ipa_yolo.reader.recogniser import Recogniser
from ipa_yolo.tasks.predictor import PluginPredictor


class GlyphPredictor(PluginPredictor, DetectionPredictor):
    def findings(self, grey: np.ndarray) -> dict[str, torch.Tensor]:
        glyphs = find_glyphs(Recogniser(self.model), grey, may_turn=False).glyphs
        wanted = glyphs.confidence >= self.args.conf
        if self.args.classes is not None:
            wanted &= np.isin(glyphs.classes[:, 0], self.args.classes)
        rows = np.column_stack([glyphs.boxes.clip(0, grey.shape[::-1] * 2), glyphs.confidence, glyphs.classes[:, 0]])[
            wanted
        ]
        return {"boxes": torch.from_numpy(rows[np.argsort(-rows[:, 4], kind="stable")]).float()}
