"""The hand's version of pictures of single characters."""

from typing import Any

import numpy as np

from ipa_yolo.reader.crops import ink_crop, loose_glyph
from ipa_yolo.tasks.generate.measures import generated
from ipa_yolo.tasks.predictor import PluginPredictor


class HandPredictor(PluginPredictor):
    def findings(self, grey: np.ndarray) -> dict[str, Any]:
        return {"picture": generated(self.model, ink_crop(loose_glyph(grey), self.model.crop_size)[None])[0]}
