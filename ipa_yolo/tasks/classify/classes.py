"""Fill the table of a cosine head with the mean embedding of each class."""

from collections.abc import Sequence

import numpy as np
import torch
from ultralytics.utils import TQDM

from ipa_yolo.reader.network import as_input
from ipa_yolo.tasks.classify.crops import Crops
from ipa_yolo.tasks.classify.network import CropClassificationModel
from ipa_yolo.tasks.classify.table import table_rows
from ipa_yolo.tasks.processor import half_precision

_ABSENT = -1e4
_CLASSES_A_BATCH = 48


@torch.no_grad()
def fill_table(model: CropClassificationModel, crops: Crops, labels: Sequence[int], most: int, verbose: bool) -> None:
    """Each of the given classes from at most `most` crops. Its prior is its share of the training crops."""
    head = model.eval().head
    sums, prior = np.zeros(head.table.shape, np.float32), np.full(len(head.prior), _ABSENT, np.float32)
    for start in TQDM(range(0, len(labels), _CLASSES_A_BATCH), desc="Embedding the classes", disable=not verbose):
        own = labels[start : start + _CLASSES_A_BATCH]
        exemplars = [crops.exemplars(label, most) for label in own]
        owners = np.repeat(own, [len(found) for found in exemplars])
        if len(owners):
            # The convolutions are compiled anew for each size of batch.
            images = np.resize(np.concatenate(exemplars), (-(-len(owners) // 32) * 32, crops.size, crops.size))
            with half_precision(head.table.device, model.wants_half):
                embeddings = model(torch.from_numpy(as_input(images)).to(head.table.device))
            np.add.at(sums, owners, embeddings[: len(owners)].cpu().numpy())
            prior[owners] = np.log(crops.shares[owners] / crops.shares.max())
    head.table.copy_(torch.from_numpy(table_rows(sums)))
    head.is_complete.fill_(len(labels) == len(prior))
    head.prior.copy_(torch.from_numpy(prior))
