"""The class of a picture of one glyph."""

import numpy as np
import torch
from ultralytics.models.yolo.classify import ClassificationPredictor

from ipa_yolo.reader.crops import classify, ink_crop, loose_glyph
from ipa_yolo.tasks.predictor import PluginPredictor


class CropPredictor(PluginPredictor, ClassificationPredictor):
    def findings(self, grey: np.ndarray) -> dict[str, torch.Tensor]:
        classes, likeliest, *_ = classify(self.model, ink_crop(loose_glyph(grey), self.model.crop_size)[None])
        probabilities = np.zeros(len(self.model.names), np.float32)
        probabilities[classes[0]] = likeliest[0].clip(min=1e-30)
        return {"probs": torch.from_numpy(probabilities)}
