"""Load batches whose rendered images never repeat."""

from collections.abc import Callable, Iterator
from typing import Any

import cv2
import torch
from torch.utils.data import DataLoader, DistributedSampler

from ipa_yolo.reader.threads import process_context

IMAGES_A_SEED = 10**10


class _Epochs(DistributedSampler):
    """Indices that go on counting from epoch to epoch, and differ between the processes of one run."""

    def __init__(self, images: Any, rank: int) -> None:
        alone: dict[str, Any] = {"num_replicas": 1, "rank": 0} if rank == -1 else {}
        super().__init__(images, shuffle=images.train, seed=images.seed, **alone)
        self.images_an_epoch = len(images)

    def __iter__(self) -> Iterator[int]:
        return (self.epoch * self.images_an_epoch + index for index in super().__iter__())


class _Loader(DataLoader):
    def close(self) -> None:
        """Ultralytics calls this when training ends; the workers stop with their iterator."""
        self._iterator = None


def _single_threaded(_worker: int) -> None:
    cv2.setNumThreads(0)


def batches(images: Any, collate: Callable, size: int, workers: int, rank: int, drop_last: bool = False) -> DataLoader:
    return _Loader(
        images,
        size,
        sampler=_Epochs(images, rank),
        num_workers=workers,
        collate_fn=collate,
        drop_last=drop_last,
        persistent_workers=workers > 0,  # their caches of glyphs last
        pin_memory=torch.cuda.is_initialized(),
        multiprocessing_context=process_context() if workers else None,
        worker_init_fn=_single_threaded,
    )
